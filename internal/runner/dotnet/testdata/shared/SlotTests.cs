using TUnit.Core;

namespace Post;

public class SlotTests
{
    [Test]
    public void Flaps()
    {
    }

    [Test]
    [Arguments("card")]
    [Arguments("parcel")]
    public void Takes(string item)
    {
    }
}
