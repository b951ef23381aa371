import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { XMLParser } from "fast-xml-parser";
import { startAws } from "../../support/aws.js";
import { scratch, start, teardown, until } from "../../support/command.js";
import { createVolume, idsOf, onTerminal, ownerTag, REPORT_FIELDS, smallCluster } from "./fixtures.js";

const CONTROL = /[^\P{Cc}\n]/u;
const NAMED = "destroy cluster --platform aws --region us-east-1 --infra-id demo-x7k2p".split(" ");
const folder = scratch();
let aws, demo, neighbours;

beforeAll(async () => {
  aws = await startAws();
  await smallCluster(aws, folder.dir, "demo-x7k2p2");
  neighbours = await aws.inventory();
});
afterAll(() => {
  aws.stop();
  folder.remove();
});
beforeEach(async () => {
  demo = await smallCluster(aws, folder.dir, "demo-x7k2p");
  await aws.forgetCalls();
});
// Each test ends with the cluster gone.
afterEach(async () => {
  await aws.calm();
  expect(await aws.inventory()).toEqual(neighbours);
});

const args = (...flags) => ["destroy", "cluster", "--dir", demo.dir, ...flags];
const destroy = (...flags) => teardown(args(...flags), { env: aws.env });
const refuseVpc = (code) => aws.configure({ faults: [{ action: "ec2:DeleteVpc$", rate: 1, code, status: 400 }] });

test("every outcome is one JSON object of the same shape, with its exit code", async () => {
  const ends = [await destroy("-o", "json", "--dry-run"), await destroy("-o", "json", "--keep", "typo")];
  ends.push(await teardown(args("-o", "json"), { env: { ...aws.env, AWS_ACCESS_KEY_ID: "AKIAINVALID" } }));
  await refuseVpc("UnauthorizedOperation");
  ends.push(await destroy("-o", "json"));
  await aws.calm();
  ends.push(await destroy("-o", "json"), await destroy("-o", "json"));
  expect(ends.map(({ code, report }) => `${code} ${report.outcome}`)).toEqual([
    "0 Planned",
    "5 Refused",
    "4 AuthenticationFailed",
    "3 Incomplete",
    "0 Completed",
    "0 NothingFound",
  ]);
  for (const { report } of ends) expect(Object.keys(report)).toEqual(REPORT_FIELDS);
  expect(ends[3].report.remaining.slice(0, 1)).toEqual([
    {
      kind: "ec2:vpc",
      id: demo.vpc,
      category: "network",
      evidence: expect.any(String),
      reason: expect.stringContaining("DeleteVpc"),
      blockedBy: [],
    },
  ]);
  expect(ends[5].report.warnings.join()).toMatch(/123456789012.*us-east-1/);
});

test("in a pipe the result is on stdout and plain lines on stderr, where a retry is no error", async () => {
  expect((await destroy("--dry-run")).stdout).toMatch(
    new RegExp(`${demo.vpc}\n[^]*Evidence: tag kubernetes.io/cluster/demo-x7k2p=owned`),
  );
  await refuseVpc("DependencyViolation");
  const run = start(args("--log-level", "debug"), { env: aws.env });
  await until("a retry", () => run.output.stderr.includes(`debug Will try ec2:vpc ${demo.vpc} again`));
  await aws.calm();
  const { stdout, stderr } = await run.done;
  expect(stdout).toMatch(/^Completed: 5 resources deleted\.\nCluster: .*\n$/);
  expect(stderr).toMatch(/^(\S+Z (info |debug) \P{Cc}+\n)+$/u);
  expect(stderr).toContain(`Deleted ec2:vpc ${demo.vpc} [`);
});

test("a signal or the timeout ends the run with a report of what is left", async () => {
  await refuseVpc("DependencyViolation");
  for (const [signal, code] of [
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ]) {
    const run = start(args("--output", "json", "--log-level", "debug"), { env: aws.env });
    await until("a retry", () => run.output.stderr.includes("Will try"));
    run.child.kill(signal);
    const end = await run.done;
    const { outcome, remaining } = JSON.parse(end.stdout);
    expect([end.code, outcome, idsOf(remaining)]).toEqual([code, "Cancelled", expect.arrayContaining([demo.vpc])]);
  }
  expect(await destroy("--timeout", "1s")).toMatchObject({ code: 3, stdout: expect.stringContaining("timeout of 1s") });
  await aws.calm();
  await destroy();
});

test("a reader that goes away does not stop the run", async () => {
  const { child, done } = start(args(), { env: aws.env });
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await done).code).toBe(0);
});

test("a name from the cloud stays text in the result, the log, JSON and the graph", async () => {
  const name = '\u009b\n\u202e"];<b>&lt;\\N';
  const shown = '\\u009b\\u000a\\u202e"];<b>&lt;\\N';
  const volume = await createVolume(aws, { ...ownerTag("demo-x7k2p"), Name: name });
  const svg = join(folder.dir, "name.svg");
  const ends = [await destroy("--dry-run", "--graph", svg), await destroy("--output", "json")];
  for (const { stdout, stderr } of ends) expect(stdout + stderr).not.toMatch(CONTROL);
  expect(ends[0].stdout).toContain(shown);
  expect(ends[1].stderr).toContain(shown);
  expect(ends[1].report.deleted).toContainEqual(expect.objectContaining({ id: volume, name }));
  const { g: boxes } = new XMLParser({ htmlEntities: true }).parse(readFileSync(svg)).svg.g;
  expect(boxes.flatMap(({ text }) => text ?? []).join()).toContain(`${volume} (${shown})`);
});

test("the graph of the remains marks the blocker, what it holds and what was kept", async () => {
  const ec2 = aws.api("ec2");
  const machine = { ImageId: "ami-0123456789abcdef0", MinCount: 1, MaxCount: 1, SubnetId: demo.subnet };
  const [{ InstanceId }] = (await ec2.run_instances(machine)).Instances;
  const path = join(folder.dir, "remains.dot");
  const { code, stdout } = await destroy("--graph", path, "--keep", demo.volume);
  expect([code, stdout]).toEqual([3, expect.stringContaining(InstanceId)]);
  const dot = readFileSync(path, "utf8");
  const box = (caption, id) => new RegExp(`(n\\d+) \\[label="[^"]*${caption}[^"]*${id}`).exec(dot)[1];
  expect(dot).toContain(`${box("BLOCKER", InstanceId)} -> ${box("LEFT", demo.subnet)}`);
  expect(dot).toContain(`${box("LEFT", demo.subnet)} -> ${box("LEFT", demo.vpc)}`);
  expect(dot).not.toContain(`${box("KEPT", demo.volume)} ->`);
  await ec2.terminate_instances({ InstanceIds: [InstanceId] });
  await destroy();
});

describe("on a terminal", () => {
  test("it shows the plan and asks, and only a yes destroys", async () => {
    for (const [keys, code] of [
      ["\n", 5],
      ["\u0003", 130],
      ["y\n", 0],
    ]) {
      expect(await aws.writes()).toEqual([]);
      const terminal = onTerminal(NAMED, aws.env);
      await until("the question", () => terminal.screen.includes("[y/N]"));
      expect(terminal.screen).toMatch(new RegExp(`${demo.vpc}.*Destroy demo-x7k2p in AWS account 123456789012`, "s"));
      terminal.type(keys);
      expect(await terminal.exitCode).toBe(code);
    }
  });

  test("it shows a bar, what it waits for and for how long, and clears them at the end", async () => {
    await refuseVpc("DependencyViolation");
    const terminal = onTerminal(args(), aws.env);
    await until("the bar", () => /\[#{9}-{15}\] 2\/5/.test(terminal.screen));
    await until("the wait", () => new RegExp(` [1-9]\\d*s  ec2:vpc ${demo.vpc}`).test(terminal.screen));
    await aws.calm();
    expect(await terminal.exitCode).toBe(0);
    expect(terminal.screen.split("\u001b[J").at(-1)).toMatch(/^Completed: 5 resources deleted\.\r\nCluster: .*\r\n$/);
  });
});
