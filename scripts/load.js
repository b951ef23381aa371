import { build } from "esbuild";

/** Imports a TypeScript module of this checkout. `name` is that of its compiled file. */
export async function load(source, name) {
  const outfile = `node_modules/.cache/teardown/${name}.mjs`;
  await build({ entryPoints: [source], outfile, bundle: true, packages: "external", format: "esm" });
  return import(`../${outfile}`);
}
