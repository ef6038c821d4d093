// @ts-check
const write = require("./junit.cjs");

module.exports = class {
  /** @type {string[]} */
  suites = [];
  /** @type {import("./junit.cjs").Result[]} */
  results = [];

  /** @param {jasmine.SuiteResult} suite */
  suiteStarted(suite) {
    this.suites.push(suite.description);
  }

  suiteDone() {
    this.suites.pop();
  }

  /** @param {jasmine.SpecResult} spec */
  specDone(spec) {
    if (spec.status === "excluded") return;
    this.results.push({
      titles: [...this.suites, spec.description],
      outcome: spec.status === "passed" || spec.status === "failed" ? spec.status : "skipped",
      text: spec.failedExpectations.map((failure) => `${failure.message}\n${failure.stack || ""}`).join("\n"),
      milliseconds: spec.duration,
    });
  }

  jasmineDone() {
    write("jasmine", this.results);
  }
};
