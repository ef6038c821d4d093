// Karma's console names no passing spec, so this project writes a report too.
function Report() {
  let cases = "";
  this.onSpecComplete = (browser, spec) => {
    const inside = spec.skipped ? "<skipped/>" : spec.success ? "" : "<failure/>";
    cases += `<testcase name="${spec.description}">${inside}</testcase>`;
  };
  this.onRunComplete = () => require("fs").writeFileSync("report.xml", `<testsuite>${cases}</testsuite>`);
}

module.exports = function (config) {
  config.set({
    frameworks: ["jasmine"],
    files: ["src/*.spec.js"],
    browsers: ["jsdom"],
    plugins: [require("karma-jasmine"), require("karma-jsdom-launcher"), { "reporter:xml": ["type", Report] }],
    reporters: ["progress", "xml"],
    listenAddress: "127.0.0.1",
    hostname: "127.0.0.1",
  });
};
