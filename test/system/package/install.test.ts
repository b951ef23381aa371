import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { codeBlocks } from "../docs/pages.js";
import { startAws } from "../../support/aws.js";
import { ROOT, SEALED_ENV, scratch } from "../../support/command.js";

const INSTALL_TIMEOUT_MS = 600_000;
const folder = scratch();
const source = join(folder.dir, "source");
let aws, neighbours;

const exec = async (cwd, [program, ...args], env = process.env) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;
const sealed = (cwd, command) => exec(cwd, command, { ...SEALED_ENV, ...aws.env });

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
});
afterAll(() => {
  aws.stop();
  folder.remove();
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
    await exec(source, ["npm", "pack"]);
    dir = await install(
      "packed",
      join(
        source,
        readdirSync(source).find((name) => name.endsWith(".tgz")),
      ),
    );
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
