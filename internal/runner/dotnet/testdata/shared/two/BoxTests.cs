using Xunit;

namespace Post;

public abstract class BoxTests<T>
{
    [Fact]
    public async Task Opens()
    {
        await Task.Yield();
    }

    [Fact]
    public virtual void Shuts()
    {
    }
}
