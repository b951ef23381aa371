import { execFile } from "node:child_process";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { smallCluster } from "../cli/fixtures.js";
import { startAws } from "../../support/aws.js";
import { MAIN, SEALED_ENV, scratch } from "../../support/command.js";
import { codeBlocks } from "./pages.js";

const PAGES = ["cli", "change-control", "scan", "sweep", "migrating", "troubleshooting"].map(
  (name) => `docs/${name}.md`,
);
/** These need another server than the AWS emulator. Their flags are checked with those of the whole manual. */
const NOT_AWS = /kubectl|--platform (openstack|libvirt)|teardown delete/;
const blocks = codeBlocks("sh", PAGES).filter(({ text }) => !NOT_AWS.test(text));

const folder = scratch();
let aws, neighbours;

beforeAll(async () => {
  aws = await startAws();
  await aws.configure({ regions: ["us-east-1", "us-west-2"] });
  await smallCluster(aws, folder.dir, "demo-x7k2p2");
  await smallCluster(aws, folder.dir, "ci-young-x7k2p");
  writeFileSync(join(folder.dir, "prices.yaml"), codeBlocks("yaml", ["docs/scan.md"])[0].text);
  neighbours = await aws.inventory();
  mkdirSync(join(folder.dir, "bin"));
  writeFileSync(join(folder.dir, "bin/teardown"), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, {
    mode: 0o755,
  });
});
afterAll(() => {
  aws.stop();
  folder.remove();
});

/** Rejects unless every command exits 0. */
async function shell(text) {
  const env = {
    ...SEALED_ENV,
    ...aws.env,
    PATH: `${join(folder.dir, "bin")}:${SEALED_ENV.PATH}`,
    TMPDIR: folder.dir,
  };
  return (await promisify(execFile)("bash", ["-e", "-c", text], { cwd: folder.dir, env })).stdout;
}

test.each(blocks)("the commands at $place run, and spare the neighbours", async ({ text }) => {
  const { dir } = await smallCluster(aws, folder.dir, "demo-x7k2p");
  rmSync(join(folder.dir, "demo"), { recursive: true, force: true });
  renameSync(dir, join(folder.dir, "demo"));
  await shell(text).finally(() => shell("teardown destroy cluster --dir demo"));
  expect(await aws.inventory()).toEqual(neighbours);
});
