namespace Post.Tests;

public class StampTests
{
    // [Fact] public void Sticks() { }
    [Fact]
    public void SticksTwice() { }

    [Fact]
    public async Task Sticks()
    {
        await Task.Yield();
    }

    [Theory]
    [InlineData(1, "a")]
    [InlineData(2, "b")]
    public void Costs(int pence, string zone) { }

    [Fact(Skip = "flaky")]
    public void Peels() { }

    public class Abroad
    {
        [Fact(Timeout = 100)]
        public void Sticks() { }
    }
}
