namespace Post.Tests
{
    public class RouteTests
    {
        [Test, Category("slow")]
        public void Sorts()
        {
        }

        [TestMethod] public void Delivers() { }
    }
}
