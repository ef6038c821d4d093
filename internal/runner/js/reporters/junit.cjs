// @ts-check
// Writes the JUnit report that a sweep reads, for runners with none built in that names tests exactly.
const fs = require("fs");
const path = require("path");

/**
 * @typedef {object} Result
 * @property {string[]} titles
 * @property {"passed" | "failed" | "flaky" | "skipped"} outcome
 * @property {string} [file]
 * @property {string} [text]
 * @property {number | null} [milliseconds]
 */

/** @param {string} text */
const xml = (text) =>
  text
    .replace(/\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f]/g, "")
    .replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

/** @param {Result} result */
function testcase({ titles, outcome, file = "", text = "", milliseconds }) {
  const inside = {
    passed: "",
    skipped: "<skipped/>",
    failed: `<failure>${xml(text)}</failure>`,
    flaky: `<flakyFailure>${xml(text)}</flakyFailure>`,
  }[outcome];
  const seconds = (milliseconds || 0) / 1000;
  return `<testcase name="${xml(titles.join(" › "))}" file="${xml(file)}" time="${seconds}">${inside}</testcase>\n`;
}

/**
 * @param {string} runner
 * @param {Result[]} results
 */
module.exports = function write(runner, results) {
  const cases = results.map(testcase).join("");
  const report = `<testsuites name="flaketender ${runner}"><testsuite>\n${cases}</testsuite></testsuites>\n`;
  fs.writeFileSync(path.join(__dirname, "report.xml"), report);
};
