import js from "@eslint/js";
import vitest from "@vitest/eslint-plugin";
import jest from "eslint-plugin-jest";
import mocha from "eslint-plugin-mocha";
import playwright from "eslint-plugin-playwright";
import ts from "typescript-eslint";

export default [
  {
    ...js.configs.recommended,
    rules: {
      ...js.configs.recommended.rules,
      "no-undef": "off",
      "no-shadow": "error",
    },
  },
  ...ts.configs.recommendedTypeChecked.map((config) => ({
    ...config,
    files: ["**/*.ts"],
  })),
  {
    files: ["**/*.ts"],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    ...jest.configs["flat/recommended"],
    files: ["jest/**"],
    settings: { jest: { version: 30 } },
  },
  { ...vitest.configs.recommended, files: ["vitest/**"] },
  { ...mocha.configs.recommended, files: ["mocha/**"] },
  { ...playwright.configs["flat/recommended"], files: ["playwright/**"] },
  {
    files: ["jest/**"],
    rules: { "jest/no-disabled-tests": "error", "jest/no-export": "off" },
  },
  {
    files: ["mocha/**"],
    rules: { "mocha/no-exports": "off", "mocha/no-setup-in-suite": "off" },
  },
];
