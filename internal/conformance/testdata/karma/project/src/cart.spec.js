const items = [];

describe("cart", () => {
  it("starts empty (1+1)", () => {
    if (items.length > 0) throw new Error("the cart was left full");
  });

  it("starts empty (1+1) again", () => {});

  it("takes an item", () => {
    items.push("tea");
  });
});
