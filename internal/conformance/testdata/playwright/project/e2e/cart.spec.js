const { test } = require("@playwright/test");

const items = [];

test.describe("cart", () => {
  test("starts empty (1+1)", { tag: "@cart" }, () => {
    if (items.length > 0) throw new Error("the cart was left full");
  });

  test("starts empty (1+1) again", () => {});

  test("takes an item", () => {
    items.push("tea");
  });
});
