// Jasmine's console names no passing spec, so this project writes a report too.
let cases = "";
jasmine.getEnv().addReporter({
  specDone(spec) {
    const inside = { passed: "", failed: "<failure/>" }[spec.status] ?? "<skipped/>";
    cases += `<testcase name="${spec.fullName}">${inside}</testcase>`;
  },
  jasmineDone: () => require("fs").writeFileSync("report.xml", `<testsuite>${cases}</testsuite>`),
});
