import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { crdFiles } from "../../src/api/crds.js";
import { ROOT } from "../support/command.js";

test("config/crd is what `make generate` writes", () => {
  const dir = join(ROOT, "config/crd");
  const files = Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), "utf8")]));
  expect(files).toEqual(crdFiles());
});
