// @ts-check
const write = require("./junit.cjs");

module.exports = class {
  /**
   * @param {unknown} _contexts
   * @param {import("@jest/test-result").AggregatedResult} run
   */
  onRunComplete(_contexts, run) {
    const results = run.testResults.flatMap((file) =>
      file.testResults.map((test) => {
        const passed = (test.invocations || 1) > 1 ? "flaky" : "passed";
        /** @type {import("./junit.cjs").Result} */
        const result = {
          titles: [...test.ancestorTitles, test.title],
          outcome: test.status === "passed" ? passed : test.status === "failed" ? "failed" : "skipped",
          file: file.testFilePath,
          text: [...test.failureMessages, ...(test.retryReasons || [])].join("\n"),
          milliseconds: test.duration,
        };
        return result;
      }),
    );
    write("jest", results);
  }
};
