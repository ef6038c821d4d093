package jvm

import "github.com/flaketender/flaketender/internal/runner/kit"

// snippets is the code of guards in one language. Each statement fits a line and needs no import, so formatters that
// agree on little else leave it alone.
type snippets struct {
	// extension is for JUnit 5, and rule for JUnit 4. Both are members of a class.
	extension, rule string
	// The others open a test's body. TestNG's cases have a number under Gradle, and their arguments under Maven.
	byClass, byIndex, byArguments string

	uniqueID string
	equals   func(other string) string
}

func snippetsFor(src *kit.Source) snippets {
	if isKotlin(src) {
		return kotlinSnippets
	}
	return javaSnippets
}

var javaSnippets = snippets{
	uniqueID: "getUniqueId()",
	equals:   func(other string) string { return ".equals(" + other + ")" },
	extension: `@org.junit.jupiter.api.extension.RegisterExtension
org.junit.jupiter.api.extension.BeforeEachCallback {name} = this::{name};

private void {name}({final}org.junit.jupiter.api.extension.ExtensionContext context) {
	let flaky
	String test = context.getRequiredTestClass().getName();
	test += "#" + context.getRequiredTestMethod().getName();
	if ({condition}) {
		throw new org.opentest4j.TestAbortedException("{why}");
	}
}`,
	// Before 4.13, a rule that throws while it is applied stops the whole class.
	rule: `@org.junit.Rule
public org.junit.rules.TestRule {name}() {
	return (base, running) -> {
		let flaky
		{final}String test = running.getClassName() + "#" + running.getMethodName();
		if ({condition}) {
			{final}Throwable skip = new org.junit.AssumptionViolatedException("{why}");
			return new org.junit.internal.runners.statements.Fail(skip);
		}
		return base;
	};
}`,
	byClass: `let {name}
if (getClass().getName().equals({name})) {
	throw new {exception}("{why}");
}`,
	byIndex: `let {name}
if (getClass().getName().equals({name})) {
	{final}org.testng.ITestResult flakyRun = org.testng.Reporter.getCurrentTestResult();
	if (flakyRun.getMethod().getCurrentInvocationCount() == {index}) {
		throw new {exception}("{why}");
	}
}`,
	byArguments: `let {name}
if (getClass().getName().equals({name})) {
	let flakyCase
	{final}org.testng.ITestResult flakyRun = org.testng.Reporter.getCurrentTestResult();
	if (java.util.Arrays.toString(flakyRun.getParameters()).equals(flakyCase)) {
		throw new {exception}("{why}");
	}
}`,
}

var kotlinSnippets = snippets{
	uniqueID: "uniqueId",
	equals:   func(other string) string { return " == " + other },
	extension: `@JvmField
@org.junit.jupiter.api.extension.RegisterExtension
val {name}: org.junit.jupiter.api.extension.Extension =
	object : org.junit.jupiter.api.extension.BeforeEachCallback {
		override fun beforeEach(context: org.junit.jupiter.api.extension.ExtensionContext) {
			let flaky
			val test = context.requiredTestClass.name + "#" + context.requiredTestMethod.name
			if ({condition}) {
				throw org.opentest4j.TestAbortedException("{why}")
			}
		}
	}`,
	rule: `@get:org.junit.Rule
val {name} =
	org.junit.rules.TestRule { base, running ->
		object : org.junit.runners.model.Statement() {
			override fun evaluate() {
				let flaky
				val test = running.className + "#" + running.methodName
				if ({condition}) {
					throw org.junit.AssumptionViolatedException("{why}")
				}
				base.evaluate()
			}
		}
	}`,
	byClass: `let {name}
if (javaClass.name == {name}) {
	throw {exception}("{why}")
}`,
	byIndex: `let {name}
if (javaClass.name == {name}) {
	val flakyRun = org.testng.Reporter.getCurrentTestResult()
	if (flakyRun.method.currentInvocationCount == {index}) {
		throw {exception}("{why}")
	}
}`,
	byArguments: `let {name}
if (javaClass.name == {name}) {
	let flakyCase
	val flakyRun = org.testng.Reporter.getCurrentTestResult()
	if (flakyRun.parameters.contentToString() == flakyCase) {
		throw {exception}("{why}")
	}
}`,
}
