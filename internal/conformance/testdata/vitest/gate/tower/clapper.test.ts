import { describe, it } from "vitest";

describe("clapper", () => {
  it("swings", () => {});
});
