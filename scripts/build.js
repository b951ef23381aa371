// Bundles the command and the library into dist/. Splitting keeps each command's imports lazy.
import { readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { namedProxyAgent, oneCommonChunk, usedModelsOnly } from "./build-plugins.js";
import { bundledPackages, notices, sbom } from "./third-party.js";

await rm("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.ts", "src/index.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  plugins: [oneCommonChunk, namedProxyAgent, usedModelsOnly],
  minifyWhitespace: true,
  minifySyntax: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  legalComments: "linked",
  metafile: true,
  // Node reads the maps only with --enable-source-maps. A stack trace needs their places, not the sources' text.
  sourcemap: "linked",
  sourcesContent: false,
  // Bundled CommonJS dependencies require Node's built-in modules.
  banner: { js: "import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);" },
});

const product = JSON.parse(await readFile("package.json", "utf8"));
const packages = bundledPackages(metafile);
await writeFile("dist/THIRD-PARTY-NOTICES.txt", notices(product, packages));
await writeFile("dist/sbom.cdx.json", `${JSON.stringify(sbom(product, packages), null, 2)}\n`);
