// Writes what a release consists of into release/, and publishes nothing. Usage: release.js IMAGE [BUNDLE_FLAGS]
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { load } from "./load.js";
import { bundleFiles } from "./packaging/bundle.js";
import { parseImage } from "./packaging/image.js";
import { installation, product, read, toYaml } from "./packaging/sources.js";
import { writeFiles } from "./write-files.js";

const OUT = "release";
const { name, version } = product;
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });

/** A flag that the operator refuses would otherwise show only in its Pod's log. */
async function checkFlags(objects, flags) {
  const { metadata, spec } = objects.find(({ kind }) => kind === "Deployment");
  const own = spec.template.spec.containers[0].args.map((arg) => arg.replace("$(POD_NAMESPACE)", metadata.namespace));
  const { operatorCommand } = await load("src/cli/commands/operator.ts", "operator");
  const command = operatorCommand().action(() => {});
  const outputError = (text) => {
    throw new Error(`BUNDLE_FLAGS: ${text.replace(/^error: /, "").trim()}`);
  };
  command.configureOutput({ outputError }).parse([...own.slice(1), ...flags], { from: "user" });
}

/** The packaged chart has the image as its default. */
function packChart(work, image) {
  const chart = join(work, "chart");
  cpSync("charts/teardown", chart, { recursive: true });
  const values = parseDocument(read("charts/teardown/values.yaml"));
  for (const [key, value] of Object.entries(image)) values.setIn(["image", key], value);
  writeFiles(chart, {
    "values.yaml": values.toString({ lineWidth: 120, flowCollectionPadding: false }),
    LICENSE: read("LICENSE"),
  });
  run("helm", "package", chart, "--destination", work);
  // Helm gives it the same name as npm gives its own.
  cpSync(join(work, `${name}-${version}.tgz`), join(OUT, `${name}-chart-${version}.tgz`));
}

function packBundle(work, files) {
  const folder = `${name}-bundle-${version}`;
  writeFiles(join(work, folder), files);
  run("tar", "-czf", join(OUT, `${folder}.tgz`), "-C", work, folder);
}

function checksums() {
  const sumOf = (file) =>
    createHash("sha256")
      .update(readFileSync(join(OUT, file)))
      .digest("hex");
  return readdirSync(OUT)
    .sort()
    .map((file) => `${sumOf(file)}  ${file}\n`)
    .join("");
}

async function release(work, image = "", bundleFlags = "") {
  const imageParts = parseImage(image);
  const flags = bundleFlags.split(/\s+/).filter(Boolean);
  const objects = installation(image);
  await checkFlags(objects, flags);
  if (spawnSync("helm", ["version"]).error) throw new Error("helm packages the chart, and is not on PATH.");

  rmSync(OUT, { recursive: true, force: true });
  mkdirSync(OUT);
  // This builds dist/ first.
  run("npm", "pack", "--ignore-scripts=false", "--loglevel=warn", "--pack-destination", OUT);
  packChart(work, imageParts);
  packBundle(work, bundleFiles(image, flags));
  writeFiles(OUT, {
    [`${name}-${version}.yaml`]: toYaml(...objects),
    [`${name}-${version}.cdx.json`]: read("dist/sbom.cdx.json"),
    "THIRD-PARTY-NOTICES.txt": read("dist/THIRD-PARTY-NOTICES.txt"),
  });
  writeFiles(OUT, { SHA256SUMS: checksums() });
  for (const file of readdirSync(OUT)) console.log(join(OUT, file));
}

const work = mkdtempSync(join(tmpdir(), "teardown-release-"));
try {
  await release(work, ...process.argv.slice(2));
} catch (error) {
  console.error(`No release was made. ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
