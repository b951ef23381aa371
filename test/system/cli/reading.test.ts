/** The text of a plan, a result and a scan, for a whole cluster. */
import { stripVTControlCharacters } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { teardown } from "../../support/command.js";
import { onTerminal } from "./fixtures.js";

const ID = "demo-x7k2p";
const WHERE = "AWS account 123456789012, region us-east-1";
let aws, dir, plan;
const args = (...flags) => ["destroy", "cluster", "--dir", dir, ...flags];
const destroy = (...flags) => teardown(args(...flags), { env: aws.env });
const count = (text, part) => text.split(part).length - 1;

async function shown(command, columns, env = {}) {
  const terminal = onTerminal(command, { ...aws.env, ...env }, columns);
  await terminal.exitCode;
  return terminal.screen;
}

beforeAll(async () => {
  aws = await startAws();
  dir = await aws.seed(ID, "--zones", "1", "--workers", "2");
  plan = (await destroy("--dry-run", "-o", "json")).report.planned;
});
afterAll(() => aws.stop());

test("a plan names the cluster and its place, and has all data first, with sizes and claims", async () => {
  const { stdout, stderr } = await destroy("--dry-run");
  expect(stderr).toContain(`Looking in ${WHERE} for ${ID}`);
  expect(stdout.split("\n")[1]).toBe(`Cluster: ${ID} in ${WHERE}`);
  expect(stdout.match(/^\w+(?= to delete \()/gm)).toEqual(["Data", "Machines", "Network", "Identity", "DNS"]);
  const [data] = stdout.split("Machines to delete");
  const withData = plan.filter(({ category }) => category === "data");
  for (const { id } of withData) expect(data).toContain(id);
  const { id, pvc, sizeBytes } = withData.find((entry) => entry.pvc);
  expect(data).toMatch(new RegExp(`${id} +${sizeBytes / 2 ** 30} GiB +PVC ${pvc}\n`));
  expect(stdout.split("\n").length).toBeLessThan(plan.length);
});

test("with --log-level debug each resource has a line", async () => {
  const { stdout } = await destroy("--dry-run", "--log-level", "debug");
  expect(plan.filter(({ id }) => !stdout.includes(id))).toEqual([]);
});

test.each([80, 160])("at %i columns no line is too long, and no ID is broken", async (columns) => {
  const screen = stripVTControlCharacters(await shown(args("--dry-run", "--log-level", "debug"), columns));
  expect(plan.filter(({ id }) => !screen.includes(id))).toEqual([]);
  const scan = stripVTControlCharacters(await shown(["scan", "--platform", "aws", "--region", "us-east-1"], columns));
  expect(scan).toMatch(new RegExp(`${ID} +us-east-1 .* yes +\\d+ of \\d+ kinds`));
  const unbreakable = (line) => plan.some(({ id }) => line.trim() === id) || !line.trim().includes(" ");
  expect(`${screen}${scan}`.split("\r\n").filter((line) => line.length > columns && !unbreakable(line))).toEqual([]);
});

test("there is colour on a terminal, unless NO_COLOR is set, and none elsewhere", async () => {
  const green = "\x1b[1;32mPlanned:";
  expect(await shown(args("--dry-run"), 80, { NO_COLOR: "" })).toContain(green);
  expect(await shown(args("--dry-run"), 80, { NO_COLOR: "1" })).not.toContain("\x1b[0m");
  expect((await destroy("--dry-run")).stdout).not.toContain("\x1b");
});

test("one cause is said once, however much it blocks", async () => {
  const InstanceId = plan.find(({ kind }) => kind === "ec2:instance").id;
  const protect = (Value) => aws.api("ec2").modify_instance_attribute({ InstanceId, DisableApiTermination: { Value } });
  await protect(true);
  const [, details] = (await destroy("--dry-run")).stdout.split("Blocked:");
  expect(count(details, "termination protection")).toBe(1);
  expect(details).toContain(`That holds ${plan.length - 1} more`);
  await protect(false);

  await aws.configure({ faults: [{ action: "ec2:DeleteSubnet$", code: "UnauthorizedOperation", status: 403 }] });
  const { stdout, stderr } = await destroy();
  expect([count(stdout.split("Left:")[1], "grant ec2:DeleteSubnet"), count(stderr, "grant ec2:DeleteSubnet")]).toEqual([
    1, 1,
  ]);
});
