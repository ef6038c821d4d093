const test = require("node:test");

test("bell", async (t) => {
  await t.test("hangs", () => {});
  await t.test("rings", () => {
    throw new Error("it is cracked");
  });
  await t.test("stops", () => {});
});
