import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { ROOT, SEALED_ENV } from "../../support/command.js";

const OWNER = "kubernetes.io/cluster/demo-x7k2p";
const TARGET = JSON.stringify({ platform: "aws", region: "us-east-1", identifiers: [{ [OWNER]: "owned" }] });
let aws, backup;

/** It resolves only once the program has ended by itself. */
async function evaluate(expression) {
  const program = `import { destroy, scan } from "${join(ROOT, "dist/index.js")}"; console.log(JSON.stringify(await ${expression}));`;
  const options = { env: { ...SEALED_ENV, ...aws.env } };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], options)).stdout,
  );
}

async function createVolume(tags) {
  const Tags = Object.entries({ [OWNER]: "owned", ...tags }).map(([Key, Value]) => ({ Key, Value }));
  const volume = { AvailabilityZone: "us-east-1a", Size: 1, TagSpecifications: [{ ResourceType: "volume", Tags }] };
  return (await aws.api("ec2").create_volume(volume)).VolumeId;
}

beforeAll(async () => {
  aws = await startAws();
  backup = await createVolume({ backup: "true" });
});
afterAll(() => aws.stop());

test("a program's keep rule with spaces in it keeps the volume", async () => {
  const other = await createVolume({});
  const report = await evaluate(`destroy(${TARGET}, { keep: ["tag:backup = true"] })`);
  expect(report).toMatchObject({ outcome: "Completed", deleted: [{ id: other }], kept: [{ id: backup }] });
  expect((await aws.api("ec2").describe_volumes()).Volumes.map(({ VolumeId }) => VolumeId)).toEqual([backup]);
});

test("a program's excluded tag with a space after it excludes the cluster", async () => {
  expect((await evaluate(`scan(${TARGET})`)).clusters).toHaveLength(1);
  expect((await evaluate(`scan(${TARGET}, { excludeTags: [{ key: "backup " }] })`)).clusters).toEqual([]);
});

test("a program that gives an AbortController as its signal is told so, and ends", async () => {
  await aws.forgetCalls();
  expect((await evaluate(`destroy(${TARGET}, { signal: new AbortController() })`)).outcome).toBe("InvalidInput");
  expect(await aws.calls()).toEqual([]);
});
