import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { chartFiles } from "../../../scripts/packaging/chart.js";
import { ROOT } from "../../support/command.js";

test("the chart's generated files are what `make generate` writes", () => {
  const dir = join(ROOT, "charts/teardown");
  const generated = readdirSync(join(dir, "generated")).map((name) => `generated/${name}`);
  const files = ["Chart.yaml", "values.schema.json", ...generated];
  expect(Object.fromEntries(files.map((name) => [name, readFileSync(join(dir, name), "utf8")]))).toEqual(chartFiles());
});
