const { test } = require("@playwright/test");

test.describe("bell", () => {
  test("hangs", () => {});
  test("rings", () => {
    throw new Error("it is cracked");
  });
  test("stops", () => {});
});
