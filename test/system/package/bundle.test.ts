import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { bundledPackages } from "../../../scripts/third-party.js";
import { ROOT, SEALED_ENV, scratch } from "../../support/command.js";

const DIST = join(ROOT, "dist");
const read = (...path) => readFileSync(resolve(DIST, ...path), "utf8");
const sbom = JSON.parse(read("sbom.cdx.json"));
const notices = read("THIRD-PARTY-NOTICES.txt").split(/^={80}\n/m);
const noticeOf = (title) => notices.find((notice) => notice.startsWith(`${title}\n`));
const titleOf = ({ name, version }) => `${name} ${version}`;

/** By the source maps, and so not by the metafile that the build goes by. */
const bundled = [
  ...new Set(
    readdirSync(DIST)
      .filter((file) => file.endsWith(".js"))
      .flatMap((file) => JSON.parse(read(`${file}.map`)).sources)
      .flatMap((source) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(source)?.[0] ?? []),
  ),
].map((folder) => ({ ...JSON.parse(read(folder, "package.json")), folder }));

const folder = scratch();
afterAll(folder.remove);

test("the SBOM has each bundled package with its version and licence, and no other", () => {
  const listed = sbom.components.map((component) => `${titleOf(component)} ${component.licenses[0].expression}`);
  expect(listed.sort()).toEqual([...new Set(bundled.map((one) => `${titleOf(one)} ${one.license}`))].sort());
  const purls = sbom.components.map(({ purl }) => purl);
  expect(purls).toContainEqual(expect.stringMatching(/^pkg:npm\/%40aws-sdk\/client-ec2@3\./));
  expect(sbom.dependencies).toEqual([{ ref: sbom.metadata.component.purl, dependsOn: purls }]);
});

test("each bundled package has a notice, with the whole of its licence file", () => {
  expect(notices).toHaveLength(1 + sbom.components.length);
  for (const one of bundled) {
    const file = readdirSync(resolve(DIST, one.folder)).find((name) => /^licen[cs]e/i.test(name));
    expect(noticeOf(titleOf(one))).toContain(file ? read(one.folder, file).trim() : `states ${one.license}.`);
  }
});

test("the libraries inside Viz.js's WebAssembly are named too", async () => {
  const { graphvizVersion } = await import("@viz-js/viz");
  const viz = sbom.components.find(({ name }) => name === "@viz-js/viz");
  expect(viz.components.map(titleOf)).toEqual([expect.stringMatching(/^expat \d/), `graphviz ${graphvizVersion}`]);
  expect(noticeOf(titleOf(viz))).toContain(`graphviz ${graphvizVersion}, under the Eclipse Public License`);
});

test("a package that states no licence stops the build", () => {
  const dir = join(folder.dir, "node_modules/outer/node_modules/@some/inner");
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "package.json"), '{"name": "@some/inner", "version": "1.0.0"}');
  const metafile = { outputs: { "main.js": { inputs: { [join(dir, "lib/index.js")]: { bytesInOutput: 1 } } } } };
  expect(() => bundledPackages(metafile)).toThrow("@some/inner 1.0.0 states no licence");
});

test("with --enable-source-maps, a stack trace leads to the line in src/", () => {
  const program = `import { destroy } from "${join(DIST, "index.js")}";
    await destroy({ get platform() { console.log(new Error().stack); } });`;
  const flags = ["--enable-source-maps", "--stack-trace-limit=50", "--input-type=module", "-e", program];
  const stack = execFileSync(process.execPath, flags, { env: SEALED_ENV, encoding: "utf8" });
  const [, line] = /\/src\/operations\/destroy\/index\.ts:(\d+)/.exec(stack);
  expect(read(ROOT, "src/operations/destroy/index.ts").split("\n")[line - 1]).toContain("target");
});
