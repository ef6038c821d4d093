using Xunit;

namespace Post;

public class RedBoxTests : BoxTests<int>, ICloneable
{
    public object Clone() => this;

    [Theory]
    [InlineData(1.0, DayOfWeek.Monday)]
    [InlineData(2.5, DayOfWeek.Monday)]
#pragma warning disable xUnit1026
    public void Empties(double hour, DayOfWeek day)
#pragma warning restore xUnit1026
    {
    }
}

public class GreenBoxTests : BoxTests<string>
{
    public override void Shuts()
    {
    }
}
