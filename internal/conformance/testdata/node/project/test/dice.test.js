const { describe, it } = require("node:test");

describe("dice", () => {
  it("rolls (1+1)", () => {
    global.gc();
    const seed = Number(process.env.DICE_SEED || 1);
    if (seed % 6 === 0) throw new Error(`rolled a zero with DICE_SEED=${seed}`);
  });

  it("rolls (1+1) again", () => {});
});
