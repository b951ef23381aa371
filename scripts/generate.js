// Writes config/crd from the schemas in src/api, and config/aws/policy.json from the permissions of AWS's kinds.
import { mkdir, writeFile } from "node:fs/promises";
import { build } from "esbuild";

async function load(source, name) {
  const outfile = `node_modules/.cache/teardown/${name}.mjs`;
  await build({ entryPoints: [source], outfile, bundle: true, packages: "external", format: "esm" });
  return import(`../${outfile}`);
}

const { crdFiles } = await load("src/api/crds.ts", "crds");
await mkdir("config/crd", { recursive: true });
for (const [name, content] of Object.entries(crdFiles())) await writeFile(`config/crd/${name}`, content);

const { policyFile } = await load("src/platforms/aws/kinds/all.ts", "aws-kinds");
await writeFile("config/aws/policy.json", policyFile());
