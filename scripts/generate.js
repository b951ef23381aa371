// Writes config/crd from the schemas in src/api.
import { mkdir, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outfile = "node_modules/.cache/teardown/crds.mjs";
await build({ entryPoints: ["src/api/crds.ts"], outfile, bundle: true, packages: "external", format: "esm" });
const { crdFiles } = await import(`../${outfile}`);
await mkdir("config/crd", { recursive: true });
for (const [name, content] of Object.entries(crdFiles())) await writeFile(`config/crd/${name}`, content);
