// @ts-check
const write = require("./junit.cjs");

/**
 * Mocha has titlePath only from version 4.
 * @param {import("mocha").Runnable | import("mocha").Suite} [node]
 * @returns {string[]}
 */
const titles = (node) => (node && node.parent ? [...titles(node.parent), node.title] : []);

module.exports = class {
  /** @param {import("mocha").Runner} runner */
  constructor(runner) {
    /** @type {import("./junit.cjs").Result[]} */
    const results = [];
    /**
     * @param {import("mocha").Runnable} test
     * @param {import("./junit.cjs").Result["outcome"]} outcome
     * @param {string} [text]
     */
    const add = (test, outcome, text) =>
      results.push({ titles: titles(test), outcome, file: test.file, text, milliseconds: test.duration });

    runner.on("pass", (test) => add(test, Number(Reflect.get(test, "_currentRetry")) > 0 ? "flaky" : "passed"));
    runner.on("pending", (test) => add(test, "skipped"));
    runner.on("fail", (test, error) => add(test, "failed", String((error && error.stack) || error)));
    runner.once("end", () => write("mocha", results));
  }
};
