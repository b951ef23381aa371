import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { startAws } from "../support/aws.js";
import { MAIN, SEALED_ENV, scratch, start, until } from "../support/command.js";
import { added, expectFacts, factsOf, released } from "./facts.js";
import { listen, perform, prepare } from "./runs.js";

const { always, runs, library } = released("runs");
const REPORT = [...always.report, ...added.report];
const { dir, remove } = scratch();
const destroy = (infraID) =>
  `destroy cluster --platform aws --region us-east-1 --infra-id ${infraID} -y -o json`.split(" ");
let aws;

beforeAll(async () => {
  aws = await startAws();
  await prepare(aws, dir);
});
afterAll(() => {
  aws?.stop();
  remove();
});

test.each(Object.entries(runs))("%s", async (_, run) => {
  const { code, report, stderr } = await perform(aws, dir, run);
  if (run.exit !== undefined) expect({ code, stderr }).toEqual({ code: run.exit, stderr });
  expectFacts(factsOf(report), [...(run.args.startsWith("scan") ? always.scan : REPORT), ...run.facts]);
});

test.each([["SIGINT", 130], ["SIGTERM", 143], ...Object.entries(added.signals)])(
  "%s gives a report and exit code %d",
  async (signal, code) => {
    const { child, output, done } = start(destroy("stuck-x7k2p"), { env: aws.env });
    await until("the run's first log line", () => output.stderr);
    child.kill(signal);
    expect((await done).code).toBe(code);
    expectFacts(factsOf(JSON.parse(output.stdout)), [...REPORT, "outcome=Cancelled"]);
  },
);

test("a result that cannot be written gives exit code 1", async () => {
  const full = openSync("/dev/full", "w");
  const options = { env: { ...SEALED_ENV, ...aws.env }, stdio: ["ignore", full, "ignore"] };
  const child = spawn(process.execPath, [MAIN, ...destroy("demo-x7k2p"), "--dry-run"], options);
  closeSync(full);
  expect(await once(child, "exit")).toEqual([1, null]);
});

test("the library gives the same report, and events with their fields", async () => {
  const [completed, stuck] = await Promise.all([listen(aws, "heard-x7k2p"), listen(aws, "denied-x7k2p")]);
  expectFacts(factsOf(completed.report), [...REPORT, ...added.completed, "outcome=Completed"]);
  expectFacts(factsOf(stuck.report), [...REPORT, "outcome=Cancelled"]);
  expectFacts(factsOf([...completed.events, ...stuck.events]), [...library, ...added.events]);
});
