/** `--check-permissions`, judged by what the emulator then lets a run do. */
import { beforeAll, describe, expect, test } from "@jest/globals";
import { volume } from "./build.js";
import { shippedPolicy } from "./policies.js";
import { aws, besideNeighbour, destroy, expectAsBefore, expectOutcome, ID, OWNED, SMALL, useAws } from "./world.js";

useAws();

const READS = shippedPolicy("Discover");
const SIMULATE = "iam:SimulatePrincipalPolicy";
const actions = (permissions) => permissions.map(({ action }) => action);
const without = (...denied) => shippedPolicy().filter((action) => !denied.includes(action));

describe("a whole cluster", () => {
  let before, dir;
  beforeAll(async () => {
    await besideNeighbour();
    before = await aws.inventory();
    dir = await aws.seed(ID, ...SMALL);
  });

  async function check(settings, outcome, flags = ["--dry-run"]) {
    await aws.calm();
    await aws.configure(settings);
    await aws.forgetCalls();
    const report = expectOutcome(await destroy(dir, "--check-permissions", ...flags), outcome);
    expect(await aws.writes()).toEqual([]);
    return report;
  }

  test("lacks nothing under the shipped policy", async () => {
    const { permissions } = await check({ allow: shippedPolicy() }, "Planned");
    expect(permissions).toEqual({ lacking: [], unknown: [] });
  });

  test("is refused with every action that it lacks, and none that this plan does not need", async () => {
    const denied = ["ec2:DeleteSubnet", "iam:DeleteRole", "route53:DeleteHostedZone", "s3:DeleteBucket"];
    const idle = ["ec2:ReleaseHosts", "ec2:ModifyInstanceAttribute", "iam:UntagUser"];
    const report = await check({ allow: without(...denied, ...idle) }, "Refused", []);
    expect(actions(report.permissions.lacking)).toEqual(denied);
    expect(report.message).toContain(denied.join(", "));
  });

  test("is tried with DryRun where there is no simulation, and the rest is unknown", async () => {
    const { permissions } = await check({ allow: without(SIMULATE, "ec2:DeleteVpc", "iam:DeleteRole") }, "Incomplete");
    expect(actions(permissions.lacking)).toEqual(["ec2:DeleteVpc"]);
    expect(permissions.unknown).toContainEqual({
      action: "iam:DeleteRole",
      kinds: ["iam:role"],
      reason: expect.stringContaining(`grant ${SIMULATE}`),
    });
    expect(actions(permissions.unknown).filter((action) => action.startsWith("ec2:"))).toEqual([]);
  });

  test("is not refused for what is unknown", async () => {
    const statements = [{ effect: "Deny", action: "s3:*", condition: { "aws:SourceIp": "10.0.0.1" } }];
    const { permissions } = await check({ statements, scp: ["iam:DeleteRole", "ec2:DeleteVpc"] }, "Planned");
    expect(permissions.lacking).toEqual([]);
    expect(actions(permissions.unknown)).toEqual(expect.arrayContaining(["iam:DeleteRole", "s3:DeleteBucket"]));
    expect(actions(permissions.unknown)).not.toContain("ec2:DeleteVpc");
  });

  test("is judged by its own names and tags", async () => {
    const scoped = ["s3:DeleteBucket", "iam:DeleteRole", "ec2:TerminateInstances"];
    const statements = [
      { effect: "Allow", action: scoped[0], resource: `arn:aws:s3:::${ID}-*` },
      { effect: "Allow", action: scoped[1], resource: `arn:aws:iam::123456789012:role/${ID}-*` },
      { effect: "Allow", action: scoped[2], condition: { [`aws:ResourceTag/kubernetes.io/cluster/${ID}`]: "owned" } },
      { effect: "Deny", action: "ec2:DeleteVolume", condition: { "aws:ResourceTag/tier": "gold" } },
    ];
    expect((await check({ allow: without(...scoped), statements }, "Planned")).permissions.lacking).toEqual([]);
    await volume({ ...OWNED, tier: "gold" });
    const { lacking } = (await check({ allow: without(...scoped), statements }, "Incomplete")).permissions;
    expect(lacking).toEqual([{ action: "ec2:DeleteVolume", kinds: ["ec2:volume"], reason: "a policy denies it" }]);
  });

  test("goes once just the actions that were named are granted, and uses each", async () => {
    const named = actions((await check({ allow: READS }, "Incomplete")).permissions.lacking);
    await aws.configure({ allow: [...READS, ...named] });
    expectOutcome(await destroy(dir, "--check-permissions"), "Completed");
    await expectAsBefore(before);
    const used = new Set((await aws.writes()).map(({ permission }) => permission));
    expect(named.filter((action) => !used.has(action))).toEqual([]);
  });
});
