import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { PLATFORMS } from "../../src/platforms/registry.js";

test("every platform of the registry is held to the promises", () => {
  const here = new URL(".", import.meta.url);
  const text = readdirSync(here).map((file) => readFileSync(new URL(file, here), "utf8"));
  const held = [...text.join("").matchAll(/^\s*holdsPromises\("(\w+)"/gm)].map(([, name]): string => name);
  expect(held.sort()).toEqual(PLATFORMS.map(({ name }): string => name).sort());
});
