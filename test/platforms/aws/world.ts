/** One emulator for each test file, and the words in which the tests describe an account. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { scratch, teardown } from "../../support/command.js";

export const ID = "alpha-x7k2p";
/** Its ID starts with ours, and its domain ends with ours. */
export const NEIGHBOUR = "alpha-x7k2p-2";
export const ACCOUNT = "123456789012";
export const ZONE = "us-east-1a";
export const OWNER_KEY = `kubernetes.io/cluster/${ID}`;
export const OWNED = { [OWNER_KEY]: "owned" };
export const SHARED = { [OWNER_KEY]: "shared" };
export const THEIRS = { [`kubernetes.io/cluster/${NEIGHBOUR}`]: "owned" };
export const SMALL = ["--zones", "1", "--workers", "1"];

export let aws, ec2, elb, elbv2, iam, s3, route53, efs;
let folder;
let folders = 0;

export function useAws() {
  beforeAll(async () => {
    folder = scratch();
    aws = await startAws();
    await aws.configure({ regions: ["us-east-1", "eu-west-1"] });
    const services = ["ec2", "elb", "elbv2", "iam", "s3", "route53", "efs"];
    [ec2, elb, elbv2, iam, s3, route53, efs] = services.map((service) => aws.api(service));
  });
  afterAll(() => {
    aws?.stop();
    folder.remove();
  });
}

export function newFolder() {
  const dir = join(folder.dir, String(++folders));
  mkdirSync(dir);
  return dir;
}

/** Empties the account, and creates the neighbour. */
export async function besideNeighbour(...flags) {
  await aws.reset();
  await aws.seed(NEIGHBOUR, "--cluster-name", "myalpha", ...SMALL, ...flags);
}

/** The folder of a metadata.json, for a cluster that the test builds piece by piece. */
export function metadataDir(fields = {}, top = {}) {
  const dir = newFolder();
  const site = { region: "us-east-1", identifier: [OWNED], clusterDomain: "alpha.example.com", ...fields };
  writeFileSync(join(dir, "metadata.json"), JSON.stringify({ clusterName: "alpha", infraID: ID, ...top, aws: site }));
  return dir;
}

export const run = (args, env = {}) => teardown([...args, "--output", "json"], { env: { ...aws.env, ...env } });
export const destroy = (dir, ...flags) => run(["destroy", "cluster", "--dir", dir, "--timeout", "100s", ...flags]);

const CODES = {
  Completed: 0,
  Planned: 0,
  NothingFound: 0,
  InvalidInput: 2,
  Incomplete: 3,
  AuthenticationFailed: 4,
  Refused: 5,
};

/** Checks the outcome and the exit code, showing the message if they are wrong. Returns the report. */
export function expectOutcome({ code, report, stderr }, outcome) {
  const message = report?.message ?? stderr;
  expect({ code, outcome: report?.outcome, message }).toEqual({ code: CODES[outcome], outcome, message });
  return report;
}

/** How the account differs from an earlier inventory. */
export async function changesSince(before, ...where) {
  const after = await aws.inventory(...where);
  return {
    lost: before.filter((line) => !after.includes(line)),
    extra: after.filter((line) => !before.includes(line)),
  };
}

export async function expectAsBefore(before, ...where) {
  expect(await changesSince(before, ...where)).toEqual({ lost: [], extra: [] });
}

export const ids = (entries) => entries.map((entry) => entry.id).sort((a, b) => a.localeCompare(b));
export const kindsIn = (lines) => [...new Set(lines.map((line) => line.split(" ")[0]))];
export const entryOf = (entries, id) => entries.find((entry) => entry.id === id);
