// @ts-check
const fs = require("fs");
const path = require("path");
const write = require("./junit.cjs");

/**
 * @typedef {object} Event
 * @property {string} type
 * @property {{
 *   name: string, nesting: number, file?: string, message?: string, skip?: string | boolean, todo?: string | boolean,
 *   details: {type?: string, duration_ms: number, error?: Error & {cause?: unknown, failureType?: string}}
 * }} data
 */

// Node gives the file that declares a test, which may be a helper of the one that was run.
const operands = process.argv.slice(1);
const only = operands.length === 1 && fs.existsSync(operands[0]) && fs.statSync(operands[0]).isFile();

/** @param {Event["data"]["details"]["error"]} error */
function account(error) {
  const cause = (error && error.cause) || error || "";
  return (cause instanceof Error && cause.stack) || String(cause);
}

/** @param {AsyncIterable<Event>} events */
module.exports = async function* (events) {
  /** @type {import("./junit.cjs").Result[]} */
  const results = [];
  /** @type {Event["data"][]} */
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:stdout" || type === "test:stderr") yield data.message;
    if (type === "test:start") open.splice(data.nesting, Infinity, data);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const { error, duration_ms: milliseconds } = data.details;
    // A file that declares no test, or does not load, is reported as if it were one.
    const isFile = data.nesting === 0 && path.resolve(data.name) === data.file;
    if (error && error.failureType !== "subtestsFailed") yield `${data.name}\n${account(error)}\n`;
    if (data.details.type === "suite" || isFile) continue;
    const titles = [...open.slice(0, data.nesting), data].map((test) => test.name);
    const file = only ? path.resolve(operands[0]) : (open[0] || data).file;
    const skipped = [data.skip, data.todo].some((reason) => reason !== undefined && reason !== false);
    const outcome = skipped ? "skipped" : error ? "failed" : "passed";
    results.push({ titles, outcome, file, text: account(error), milliseconds });
  }
  write("node", results);
};
