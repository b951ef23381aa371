// Writes config/crd from the schemas in src/api, config/aws/policy.json from the permissions of AWS's kinds, and the
// chart's share of config/.
import { rm, writeFile } from "node:fs/promises";
import { load } from "./load.js";
import { chartFiles } from "./packaging/chart.js";
import { writeFiles } from "./write-files.js";

const { crdFiles } = await load("src/api/crds.ts", "crds");
writeFiles("config/crd", crdFiles());

const { policyFile } = await load("src/platforms/aws/kinds/all.ts", "aws-kinds");
await writeFile("config/aws/policy.json", policyFile());

await rm("charts/teardown/generated", { recursive: true, force: true });
writeFiles("charts/teardown", chartFiles());
