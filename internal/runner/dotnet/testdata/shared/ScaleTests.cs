using Microsoft.VisualStudio.TestTools.UnitTesting;

namespace Post;

public class ScaleTests
{
    [TestMethod]
    [DataRow(true, 'g', DayOfWeek.Monday)]
    [DataRow(true, 'g', DayOfWeek.Friday)]
    [DataRow(false, 'g', DayOfWeek.Friday)]
    public void Weighs(bool theScaleHasBeenCheckedByAnInspector, char unitOnTheDial, DayOfWeek dayOfTheWeek)
    {
    }
}
