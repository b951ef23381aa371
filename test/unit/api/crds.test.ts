import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { crdFiles } from "../../../src/api/crds.js";
import { PLATFORMS } from "../../../src/platforms/registry.js";
import { ROOT } from "../../support/command.js";

test("config/crd is what `make generate` writes", () => {
  const dir = join(ROOT, "config/crd");
  const files = Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]));
  expect(files).toEqual(crdFiles());
});

test.each(PLATFORMS.map(({ name }) => name))("a stored request cannot gain or lose the platform %s", (name) => {
  const text = crdFiles()["teardown.dev_clusterdeprovisions.yaml"].replace(/\s+/g, " ");
  expect(text).toContain(`has(self.${name}) == has(oldSelf.${name})`);
});
