import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { codeBlocks } from "../docs/pages.js";
import { startAws } from "../../support/aws.js";
import { ROOT, SEALED_ENV, scratch } from "../../support/command.js";
import { byName, documentsIn, kustomize, render } from "../../support/helm.js";
import { TOOLS } from "../../support/tools.js";

const INSTALL_TIMEOUT_MS = 600_000;
const folder = scratch();
const source = join(folder.dir, "source");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const IMAGE = "registry.example:5000/tools/teardown:1.0";
const released = (name = "") => join(source, "release", name);
let aws, neighbours;

const exec = async (cwd, [program, ...args], env = process.env) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;
const sealed = (cwd, command) => exec(cwd, command, { ...SEALED_ENV, ...aws.env });
/** `-o` keeps make from installing anew into the node_modules that this copy shares. */
const makeRelease = (...settings) =>
  exec(source, ["make", "-o", "node_modules", "release", ...settings], {
    ...process.env,
    PATH: `${TOOLS}:${process.env.PATH}`,
    KUBECONFIG: SEALED_ENV.KUBECONFIG,
  });

async function install(name, what) {
  const dir = join(folder.dir, name);
  mkdirSync(dir);
  writeFileSync(join(dir, "package.json"), '{"type": "module"}');
  await exec(dir, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", what]);
  return dir;
}

async function expectCommandToDestroy(dir, infraID) {
  const cluster = await aws.seed(infraID, "--zones", "1", "--workers", "1");
  const stdout = await sealed(dir, [join(dir, "node_modules/.bin/teardown"), "destroy", "cluster", "--dir", cluster]);
  expect(stdout).toMatch(/^Completed: /);
  expect(await aws.inventory()).toEqual(neighbours);
}

beforeAll(async () => {
  // Packing builds, which would replace dist/ under the other suites, so it is done in a copy.
  const files = await exec(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(source, file));
  }
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
  aws = await startAws();
  await aws.seed("demo2-x7k2p", "--zones", "1", "--workers", "1");
  neighbours = await aws.inventory();
  mkdirSync(released());
  writeFileSync(released("teardown-0.0.1.tgz"), "of an earlier release");
  await makeRelease(`IMAGE=${IMAGE}`, "BUNDLE_FLAGS=--watch-hive --ambient-credentials-namespaces=*");
}, INSTALL_TIMEOUT_MS);
afterAll(() => {
  aws.stop();
  folder.remove();
});

describe("make release", () => {
  const textOf = (path) => readFileSync(path, "utf8");
  const containerOf = ({ spec }) => spec.template.spec.containers[0];
  const FILES = [
    "THIRD-PARTY-NOTICES.txt",
    `teardown-${version}.cdx.json`,
    `teardown-${version}.tgz`,
    `teardown-${version}.yaml`,
    `teardown-bundle-${version}.tgz`,
    `teardown-chart-${version}.tgz`,
  ];

  test("writes these files and their checksums, into a folder that git ignores", async () => {
    expect(readdirSync(released()).sort()).toEqual(["SHA256SUMS", ...FILES]);
    const checked = await exec(released(), ["sha256sum", "--strict", "--check", "SHA256SUMS"]);
    expect(checked).toBe(FILES.map((name) => `${name}: OK\n`).join(""));
    expect(await exec(ROOT, ["git", "check-ignore", "release/SHA256SUMS"])).toContain("release/");
  });

  test.each([
    [FILES[0], "THIRD-PARTY-NOTICES.txt"],
    [FILES[1], "sbom.cdx.json"],
  ])("%s is the tarball's own", async (name, packed) => {
    await exec(folder.dir, ["tar", "-xzf", released(`teardown-${version}.tgz`), `package/dist/${packed}`]);
    expect(textOf(released(name))).toBe(textOf(join(folder.dir, "package/dist", packed)));
  });

  test("the one file is manifests/ with IMAGE, and begins with the Namespace", () => {
    const objects = documentsIn(textOf(released(`teardown-${version}.yaml`)));
    const expected = byName(kustomize("manifests"));
    containerOf(expected["Deployment/teardown"]).image = IMAGE;
    expect(byName(objects)).toEqual(expected);
    expect(objects[0].kind).toBe("Namespace");
  });

  test("the packaged chart has IMAGE as its default", async () => {
    const objects = byName(await render({}, { chart: released(`teardown-chart-${version}.tgz`) }));
    expect(containerOf(objects["Deployment/teardown"]).image).toBe(IMAGE);
    expect(Object.keys(objects)).toEqual(Object.keys(byName(await render({}))));
  });

  test("the bundle has IMAGE, BUNDLE_FLAGS, and what its Dockerfile copies", async () => {
    await exec(folder.dir, ["tar", "-xzf", released(`teardown-bundle-${version}.tgz`)]);
    const dir = join(folder.dir, `teardown-bundle-${version}`);
    const copied = textOf(join(dir, "bundle.Dockerfile")).match(/(?<=^COPY )\S+/gm);
    expect(readdirSync(dir).sort()).toEqual(["bundle.Dockerfile", ...copied]);
    const [{ spec }] = documentsIn(textOf(join(dir, "manifests/teardown.clusterserviceversion.yaml")));
    const { image, args } = containerOf(spec.install.spec.deployments[0]);
    expect([image, spec.relatedImages[0].image, spec.version]).toEqual([IMAGE, IMAGE, version]);
    expect(args.slice(-2)).toEqual(["--watch-hive", "--ambient-credentials-namespaces=*"]);
  });

  test.each([
    ["IMAGE=registry.example/teardown", "Write REPOSITORY:TAG"],
    ["BUNDLE_FLAGS=--watch-hiv", "BUNDLE_FLAGS: unknown option '--watch-hiv'"],
  ])("%s is refused, and the last release stays", async (setting, error) => {
    await expect(makeRelease(setting)).rejects.toThrow(error);
    expect(readdirSync(released())).toHaveLength(FILES.length + 1);
  });
});

describe("installed from the packed tarball", () => {
  let dir;
  const program = (text) => sealed(dir, [process.execPath, "--input-type=module", "--eval", text]);
  const evaluate = async (expression) =>
    JSON.parse(
      await program(`import { destroy, scan } from "teardown"; console.log(JSON.stringify(await ${expression}));`),
    );
  const NEIGHBOUR =
    '{ platform: "aws", region: "us-east-1", identifiers: [{ "kubernetes.io/cluster/demo2-x7k2p": "owned" }] }';

  beforeAll(async () => {
    dir = await install("packed", released(`teardown-${version}.tgz`));
  }, INSTALL_TIMEOUT_MS);

  test("the command destroys a cluster, and brings no other package", async () => {
    await expectCommandToDestroy(dir, "demo-p4ckd");
    expect(readdirSync(join(dir, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["teardown"]);
  });

  test("the manual's programs type-check, and destroy a cluster with no file on disk", async () => {
    const samples = codeBlocks("js", ["docs/library.md"]).map(({ text }) => text);
    const mistake = 'import { destroy } from "teardown";\n// @ts-expect-error\nawait destroy({ platform: "aws" });';
    const files = [...samples, mistake].map((text, index) => {
      writeFileSync(join(dir, `${index}.ts`), text);
      return `${index}.ts`;
    });
    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", ...types];
    expect(await exec(dir, [...tsc, ...files]).catch((error) => `${error.message}${error.stdout}`)).toBe("");

    await aws.seed("demo-x7k2p", "--zones", "1", "--workers", "1");
    let output = "";
    for (const text of samples) output += await program(text);
    expect(output).toMatch(/ec2:vpc vpc-\w+ is gone.*Completed.*demo2-x7k2p: \d+ resources would be deleted/s);
    expect(await aws.inventory()).toEqual(neighbours);
  });

  test("an unsafe target or a misspelt option is refused before any call", async () => {
    await aws.forgetCalls();
    const reports = await evaluate(`Promise.all([
      destroy({ ...${NEIGHBOUR}, identifiers: [{}] }),
      destroy({ ...${NEIGHBOUR}, identifiers: [{ env: "prod" }] }),
      destroy(${NEIGHBOUR}, { dryrun: true }),
      destroy(${NEIGHBOUR}, { keep: "ec2:volume" }),
      destroy(),
      scan({ platform: "aws", region: "us-east-1" }, { olderThan: "2d" }),
    ])`);
    expect(reports.map(({ outcome, message }) => `${outcome}: ${message}`)).toEqual(
      ["match everything", "identifies a cluster", "dryrun", "keep must be a list", "target", "olderThan"].map(
        (cause) => expect.stringMatching(`^InvalidInput: .*${cause}`),
      ),
    );
    expect(await aws.calls()).toEqual([]);
  });

  test("a signal cancels a run, and the program then ends by itself", async () => {
    await aws.forgetCalls();
    const options = '{ signal: stop.signal, onEvent: ({ type }) => type === "discovered" && stop.abort() }';
    const report = await evaluate(`((stop) => destroy(${NEIGHBOUR}, ${options}))(new AbortController())`);
    expect([report.outcome, await aws.writes()]).toEqual(["Cancelled", []]);
  });
});
