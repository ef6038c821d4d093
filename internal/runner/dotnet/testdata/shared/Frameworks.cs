// Stand-ins for the frameworks, with the signatures that edits rely on, and a runner that heeds their skips.
using System.Reflection;

foreach (var type in Assembly.GetExecutingAssembly().GetTypes().Where(t => !t.IsAbstract))
{
    foreach (var method in type.GetMethods())
    {
        var all = method.GetCustomAttributes<Marker>(true).ToList();
        var rows = all.OfType<Row>().DefaultIfEmpty(new Row()).Where(row => row.Skip == null && row.Ignore == null);
        if (all.Count == 0 || all.Any(a => a is not Row && a.Skip != null))
        {
            continue;
        }

        foreach (var row in rows)
        {
            var name = method.Name + (row.Values.Length > 0 ? $"({string.Join(",", row.Values)})" : "");
            NUnit.Framework.TestContext.CurrentContext.Test.Name = name;
            try
            {
                (method.Invoke(Activator.CreateInstance(type), row.Values) as Task)?.Wait();
                Console.WriteLine($"ran {type.Name}.{name}");
            }
            catch (TargetInvocationException e) when (e.InnerException is Skipped)
            {
            }
        }
    }
}

public class Skipped(string reason) : Exception(reason);

public class Marker : Attribute
{
    public string? Skip { get; set; }
}

[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public class Row(params object?[] values) : Marker
{
    public object?[] Values => values;

    public string? Ignore { get; set; }
}

namespace Xunit
{
    public class FactAttribute : Marker;

    public class TheoryAttribute : Marker;

    public class InlineDataAttribute(params object?[] values) : Row(values);

    public static class Assert
    {
        public static void Skip(string reason) => throw new Skipped(reason);
    }
}

namespace NUnit.Framework
{
    public class TestAttribute : Marker;

    public class TestCaseAttribute(params object?[] values) : Row(values);

    public class IgnoreAttribute : Marker
    {
        public IgnoreAttribute(string reason) => Skip = reason;
    }

    public static class Assert
    {
        public static void Ignore(string reason) => throw new Skipped(reason);
    }

    public class TestContext
    {
        public static TestContext CurrentContext { get; } = new();

        public TestContext Test => this;

        public string Name { get; set; } = "";
    }
}

namespace Microsoft.VisualStudio.TestTools.UnitTesting
{
    public class TestMethodAttribute : Marker;

    public class DataRowAttribute(params object?[] values) : Row(values);

    public static class Assert
    {
        public static void Inconclusive(string reason) => throw new Skipped(reason);
    }
}

namespace TUnit.Core
{
    public class TestAttribute : Marker;

    public class ArgumentsAttribute(params object?[] values) : Row(values);

    public class SkipAttribute : Marker
    {
        public SkipAttribute(string reason) => Skip = reason;
    }

    public static class Skip
    {
        public static void Test(string reason) => throw new Skipped(reason);
    }
}
