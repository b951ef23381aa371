export default {
  roots: ["test"],
  testMatch: ["**/*.test.ts"],
  globalSetup: "./test/support/setup.js",
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: {
    "\\.ts$": [
      "@swc/jest",
      { jsc: { target: "es2023", parser: { syntax: "typescript" }, experimental: { keepImportAttributes: true } } },
    ],
  },
  // Most suites wait for real servers, so more workers than cores still pay.
  maxWorkers: 5,
  testSequencer: "./test/support/sequencer.js",
  testTimeout: 180_000,
};
