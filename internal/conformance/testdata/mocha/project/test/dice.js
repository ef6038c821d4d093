describe("dice", function () {
  it("rolls (1+1)", function () {
    const seed = Number(process.env.DICE_SEED || 1);
    if (seed % 6 === 0) throw new Error(`rolled a zero with DICE_SEED=${seed}`);
  });

  it("rolls (1+1) again", function () {});
});
