import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: ".cache",
  test: {
    sequence: { shuffle: { tests: true } },
  },
});
