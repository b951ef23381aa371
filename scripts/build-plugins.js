// What esbuild needs to be told to make a small bundle that starts fast.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";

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
export const oneCommonChunk = {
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
export const namedProxyAgent = {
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

/**
 * Each of AWS's clients has a model of its whole API, whose computed keys hide from esbuild that the unused parts can
 * go. With the keys written out, a quarter of EC2's is left.
 */
export const usedModelsOnly = {
  name: "used-models-only",
  setup({ onLoad }) {
    onLoad({ filter: /@aws-sdk[\\/].*[\\/]schemas_\d+\.js$/ }, async ({ path }) => {
      const text = await readFile(path, "utf8");
      const literals = new Map([...text.matchAll(/^const (_\w+) = ("[^"]*");$/gm)].map(([, ...pair]) => pair));
      return {
        contents: text.replace(/\[(_\w+)\]:/g, (key, name) => (literals.has(name) ? `${literals.get(name)}:` : key)),
      };
    });
  },
};
