const typescript = {
  testMatch: ["**/*.test.ts"],
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: {
    "\\.ts$": [
      "@swc/jest",
      { jsc: { target: "es2023", parser: { syntax: "typescript" }, experimental: { keepImportAttributes: true } } },
    ],
  },
};

export default {
  projects: [
    { ...typescript, displayName: "unit", roots: ["test/unit"] },
    {
      ...typescript,
      displayName: "built",
      roots: ["test"],
      testPathIgnorePatterns: ["<rootDir>/test/unit/"],
      // It runs only if one of this project's suites does.
      globalSetup: "./test/support/setup.js",
    },
  ],
  // Most suites wait for real servers, so more workers than cores still pay.
  maxWorkers: 5,
  testSequencer: "./test/support/sequencer.js",
  testTimeout: 180_000,
};
