describe("bell", () => {
  it("hangs", () => {});
  it("rings", () => {
    throw new Error("it is cracked");
  });
  it("stops", () => {});
});
