// Runs each file in bench/ as a program of its own, one at a time. Arguments select by the start of the name.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { parse } from "node:path";
import { build } from "esbuild";
import setup from "../test/support/setup.js";

const files = readdirSync("bench").filter((file) => /\.[jt]s$/.test(file));
const wanted = process.argv.slice(2);
const unknown = wanted.find((start) => !files.some((file) => file.startsWith(start)));
if (unknown) {
  console.error(`No benchmark starts with "${unknown}". There are: ${files.map((f) => parse(f).name).join(", ")}.`);
  process.exit(2);
}

setup();
for (const file of files.filter((one) => wanted.length === 0 || wanted.some((start) => one.startsWith(start)))) {
  const { name } = parse(file);
  // As deep as test/support, whose helpers find the repository from their own path.
  const outfile = `bench/.build/${name}.js`;
  const entryPoints = [`bench/${file}`];
  await build({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  console.log(`\n${name}`);
  if (spawnSync(process.execPath, ["--expose-gc", outfile], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
