// @ts-check
// The project's own Karma config, with the sweep's selection, seed and reporter on top.
const path = require("path");
const write = require("./junit.cjs");
/** @type {{config: string, client: import("karma").ClientOptions}} */
const sweep = require("./karma.json");

/** @this {Record<string, Function>} */
function Reporter() {
  /** @type {import("./junit.cjs").Result[]} */
  const results = [];
  /**
   * @param {unknown} _browser
   * @param {{suite: string[], description: string, skipped: boolean, success: boolean, log: string[], time: number}} spec
   */
  this.onSpecComplete = (_browser, spec) =>
    results.push({
      titles: [...spec.suite, spec.description],
      outcome: spec.skipped ? "skipped" : spec.success ? "passed" : "failed",
      text: spec.log.join("\n"),
      milliseconds: spec.time,
    });
  this.onRunComplete = () => write("karma", results);
}

/** @param {import("karma").Config & import("karma").ConfigOptions} config */
module.exports = function (config) {
  const file = path.resolve(sweep.config);
  const finish = () =>
    config.set({
      basePath: path.resolve(path.dirname(file), config.basePath || ""),
      client: sweep.client,
      plugins: [...(config.plugins || []), { "reporter:flaketender": ["type", Reporter] }],
      reporters: ["dots", "flaketender"],
    });
  const exported = require(file);
  const configured = (exported.default || exported)(config);
  return configured instanceof Promise ? configured.then(finish) : finish();
};
