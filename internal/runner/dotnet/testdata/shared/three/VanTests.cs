using Xunit;

namespace Post;

public class VanTests
{
    [Theory]
    [InlineData(1, "a b")]
    [InlineData(1, null)]
    public void Loads(int sacks, string? label)
    {
        GC.KeepAlive(label);
    }
}

public class ElectricVanTests : VanTests
{
}
