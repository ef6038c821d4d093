describe("clapper", () => {
  it("swings", () => {});
});
