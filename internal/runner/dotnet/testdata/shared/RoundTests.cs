using NUnit.Framework;

namespace Post
{
    public abstract class RoundTests
    {
        [Test]
        public void Starts()
        {
        }

        [TestCase(1)]
        [TestCase(2)]
        public void Calls(int door)
        {
            GC.KeepAlive(door);
        }

        public class Early : RoundTests
        {
            [Test]
            public void Yawns()
            {
            }
        }

        public class Late : RoundTests
        {
        }
    }
}
