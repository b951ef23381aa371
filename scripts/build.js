// Bundles the command and the library into dist/. Splitting keeps each command's imports lazy.
import { readFile, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";
import { bundledPackages, notices, sbom } from "./third-party.js";

/** What both `--help` and the library load. */
const COMMON = [
  "engine/duration",
  "engine/lists",
  "engine/report",
  "operations/options",
  "operations/scan/report",
  "operations/sweep/report",
  "platforms/registry",
];
/**
 * esbuild makes a chunk for each set of importers, and each chunk costs the start most of a millisecond. So every source
 * file imports all of these, which then make one chunk. No line moves, for the sake of the source maps.
 */
const oneCommonChunk = {
  name: "one-common-chunk",
  setup({ onLoad }) {
    const imports = COMMON.map((name) => `import ${JSON.stringify(resolve(`src/${name}.ts`))};`).join("");
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const text = await readFile(path, "utf8");
      return { loader: "ts", contents: text.startsWith("#!") ? text : imports + text };
    });
  },
};

/** A dynamic import of a CommonJS package gets only its default export here. Google's transport wants a named one. */
const namedProxyAgent = {
  name: "named-proxy-agent",
  setup({ onResolve, onLoad }) {
    const [filter, namespace] = [/^https-proxy-agent$/, "named"];
    onResolve({ filter }, ({ kind, path }) => (kind === "dynamic-import" ? { path, namespace } : undefined));
    onLoad({ filter, namespace }, ({ path }) => ({
      contents: `export { HttpsProxyAgent } from "${path}";`,
      resolveDir: ".",
    }));
  },
};

await rm("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.ts", "src/index.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  plugins: [oneCommonChunk, namedProxyAgent],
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
