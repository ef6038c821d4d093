import { expect, test } from "@playwright/test";

test.describe("cart @smoke", () => {
  for (const kind of ["flaky", "flaky too", "sound"]) {
    test(`holds ${kind}`, () => {
      expect(kind).toBe("sound");
    });
  }
});
