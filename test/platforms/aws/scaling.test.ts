/** Auto Scaling groups and fleets, and whatever else the tagging API omits. */
import { beforeEach, expect, test } from "@jest/globals";
import { bucket, group, instance, policy, profile, role, spec, subnet, tag, tagList, vpc } from "./build.js";
import { shippedPolicy } from "./policies.js";
import { refusal, startProxy } from "./proxy.js";
import { aws, besideNeighbour, destroy, ec2, entryOf, expectAsBefore, expectOutcome, iam, ID, ids } from "./world.js";
import { metadataDir, OWNED, run, THEIRS, useAws } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());

const scaling = () => aws.api("autoscaling");
const actions = async () => (await aws.writes()).map(({ action }) => action);
const without = (pattern) => aws.configure({ allow: shippedPolicy().filter((action) => !pattern.test(action)) });

async function template(LaunchTemplateName, tags, machineTags = {}, more = {}) {
  const LaunchTemplateData = {
    ImageId: "ami-0123456789abcdef0",
    InstanceType: "m6i.large",
    ...spec("instance", machineTags),
    ...more,
  };
  const input = { LaunchTemplateName, LaunchTemplateData, ...spec("launch-template", tags) };
  return (await ec2.create_launch_template(input)).LaunchTemplate.LaunchTemplateId;
}

/** Returns the group's machines. */
async function scalingGroup(name, size, home, tags, { propagate = true, from, ...more } = {}) {
  await scaling().create_auto_scaling_group({
    AutoScalingGroupName: name,
    LaunchTemplate: { LaunchTemplateId: from ?? (await template(name, tags)), Version: "1" },
    MinSize: size,
    MaxSize: 5,
    VPCZoneIdentifier: home,
    Tags: tagList(tags).map((one) => ({ ...one, PropagateAtLaunch: propagate })),
    ...more,
  });
  const { AutoScalingGroups } = await scaling().describe_auto_scaling_groups({ AutoScalingGroupNames: [name] });
  return AutoScalingGroups[0].Instances.map(({ InstanceId }) => InstanceId);
}

async function fleet(Type, home, tags, machineTags) {
  const LaunchTemplateSpecification = {
    LaunchTemplateId: await template(`${Type}-${Object.keys(tags).length}`, tags, machineTags),
    Version: "1",
  };
  const { FleetId } = await ec2.create_fleet({
    Type,
    LaunchTemplateConfigs: [{ LaunchTemplateSpecification, Overrides: [{ SubnetId: home }] }],
    TargetCapacitySpecification: {
      TotalTargetCapacity: 1,
      OnDemandTargetCapacity: 1,
      DefaultTargetCapacityType: "on-demand",
    },
    ...spec("fleet", tags),
  });
  return FleetId;
}

test("owned groups are suspended, lose their machines, tagged or not, and then go without force", async () => {
  const home = await subnet(await vpc());
  await scalingGroup("theirs", 1, home, THEIRS);
  const before = await aws.inventory();
  await scalingGroup("empty", 0, home, OWNED);
  await scalingGroup("tagged", 2, home, OWNED);
  const [untagged] = await scalingGroup("untagged", 1, home, OWNED, { propagate: false });
  await aws.configure({ slow: 0.03 });
  const { deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(entryOf(deleted, untagged).evidence).toBe("member of untagged");
  await expectAsBefore(before);
  const [sent, writes] = [await actions(), await aws.writes()];
  expect(sent.slice(0, 2)).toEqual(["autoscaling:SuspendProcesses", "autoscaling:SuspendProcesses"]);
  expect(writes.filter(({ action, code }) => action.startsWith("autoscaling") && code)).toEqual([]);
});

test("a protected or kept member leaves its group as it is", async () => {
  const home = await subnet(await vpc());
  const [guarded] = await scalingGroup("workers", 2, home, OWNED, { propagate: false });
  await ec2.modify_instance_attribute({ InstanceId: guarded, DisableApiTermination: { Value: true } });
  const dir = metadataDir();
  expect(expectOutcome(await destroy(dir), "Incomplete").message).toContain("termination protection");
  await ec2.modify_instance_attribute({ InstanceId: guarded, DisableApiTermination: { Value: false } });
  await scaling().set_instance_protection({
    AutoScalingGroupName: "workers",
    InstanceIds: [guarded],
    ProtectedFromScaleIn: true,
  });
  expect(expectOutcome(await destroy(dir), "Incomplete").message).toContain("scale-in protection");
  expect(ids(expectOutcome(await destroy(dir, "--keep", guarded), "Completed").kept)).toContain("workers");
  // Kept disks get their mark.
  expect((await aws.writes()).filter(({ action }) => action !== "ec2:CreateTags")).toEqual([]);
});

test("a foreign group of size 0 holds the template and the subnet that it would launch with", async () => {
  const [home, from] = [await subnet(await vpc(OWNED), OWNED), await template("shared", OWNED)];
  await scalingGroup("batch", 0, home, {}, { from });
  const { remaining } = expectOutcome(await destroy(metadataDir()), "Incomplete");
  for (const id of [home, from]) expect(entryOf(remaining, id).blockedBy).toMatchObject([{ id: "batch" }]);
  expect(await aws.writes()).toEqual([]);
});

test("a denied listing of groups only warns, unless a machine is in one; a failed one never passes", async () => {
  const home = await subnet(await vpc());
  await bucket("alpha-registry", OWNED);
  await without(/^autoscaling:/);
  const { warnings } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(warnings).toEqual([expect.stringContaining("grant autoscaling:DescribeAutoScalingGroups")]);
  await scalingGroup("workers", 1, home, OWNED);
  await aws.forgetCalls();
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").unchecked).toMatchObject([
    { kind: "autoscaling:group" },
  ]);
  expect(await aws.writes()).toEqual([]);
  await aws.reset();
  await template("workers", OWNED);
  await aws.configure({ faults: [{ action: "autoscaling:", code: "ValidationError" }] });
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").unchecked).toMatchObject([
    { kind: "autoscaling:group" },
  ]);
  expect(await aws.writes()).toEqual([]);
});

test("Karpenter's spent fleets need no permission and block nothing", async () => {
  const home = await subnet(await vpc());
  const before = await aws.inventory();
  const tags = { ...OWNED, "karpenter.sh/nodepool": "default" };
  await fleet("instant", home, tags, tags);
  await without(/Fleet/);
  expect(expectOutcome(await destroy(metadataDir()), "Completed").warnings).toEqual([]);
  await expectAsBefore(before);
});

test("a fleet that maintains its machines goes before them, and a spent one is passed over", async () => {
  const home = await subnet(await vpc());
  const before = await aws.inventory();
  await fleet("instant", home, OWNED, OWNED);
  const live = await fleet("maintain", home, OWNED, OWNED);
  const { deleted } = expectOutcome(await destroy(metadataDir()), "Completed");
  expect(ids(deleted.filter(({ kind }) => kind === "ec2:fleet"))).toEqual([live]);
  await expectAsBefore(before);
});

test("a foreign fleet that would replace a machine is named, and nothing is deleted", async () => {
  const theirs = await fleet("maintain", await subnet(await vpc()), {}, OWNED);
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").message).toContain(theirs);
  expect(await aws.writes()).toEqual([]);
});

test("what the tagging API omits is still found: an EC2 type that has no kind, and a policy", async () => {
  const gateway = await tag((await ec2.create_vpn_gateway({ Type: "ipsec.1" })).VpnGateway.VpnGatewayId, OWNED);
  await instance(await subnet(await vpc()), OWNED);
  await iam.attach_role_policy({ RoleName: await role("worker", OWNED), PolicyArn: await policy("attached", OWNED) });
  await policy(`${ID}-loose`, OWNED);
  const proxy = await startProxy(
    ({ action }) =>
      action === "GetResources" && {
        status: 200,
        headers: { "content-type": "application/x-amz-json-1.1" },
        body: '{"PaginationToken":"","ResourceTagMappingList":[]}',
      },
  );
  const result = await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env).finally(proxy.stop);
  const { remaining, deleted } = expectOutcome(result, "Incomplete");
  expect(ids(remaining)).toEqual([`ec2:vpn-gateway/${gateway}`]);
  expect(ids(deleted)).toEqual(expect.arrayContaining(["attached", `${ID}-loose`]));
});

test("what an idle foreign group's template names stays, and so does a template whose group cannot be listed", async () => {
  const network = await vpc();
  const home = await subnet(network);
  const [nodes, Name] = [
    await group(network, "nodes", OWNED),
    await profile("nodes", await role("node", OWNED), OWNED),
  ];
  await scalingGroup("idle", 0, home, THEIRS, {
    from: await template("theirs", THEIRS, {}, { SecurityGroupIds: [nodes], IamInstanceProfile: { Name } }),
  });
  const { remaining } = expectOutcome(await destroy(metadataDir(), "--dry-run"), "Planned");
  for (const id of [nodes, Name, "node"]) expect(ids(entryOf(remaining, id).blockedBy)).toContain("idle");
  const from = await template("lent", OWNED);
  const [member] = await scalingGroup("busy", 1, home, {}, { from });
  await without(/^autoscaling:/);
  const report = expectOutcome(await destroy(metadataDir()), "Incomplete");
  expect(report.remaining).toMatchObject([{ id: from, blockedBy: [{ id: member }] }]);
});

test("a group that is still scaling in is waited for", async () => {
  const home = await subnet(await vpc());
  const before = await aws.inventory();
  await scalingGroup("workers", 0, home, OWNED);
  const once = new Set(["DeleteAutoScalingGroup"]);
  const proxy = await startProxy(
    ({ action }) => once.delete(action) && refusal("autoscaling", "ScalingActivityInProgress", 400),
  );
  expectOutcome(await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env).finally(proxy.stop), "Completed");
  await expectAsBefore(before);
});

test("an owned fleet stays for a machine that has no owner tag, and holds the machines while it cannot be read", async () => {
  const home = await subnet(await vpc());
  const live = await fleet("maintain", home, OWNED, {});
  const { remaining } = expectOutcome(await destroy(metadataDir(), "--keep", "ec2:launch-template"), "Incomplete");
  expect(remaining).toMatchObject([{ id: live, blockedBy: [{ kind: "ec2:instance" }] }]);
  await instance(home, OWNED);
  await without(/Fleet/);
  expect(expectOutcome(await destroy(metadataDir()), "Incomplete").unchecked).toMatchObject([{ kind: "ec2:fleet" }]);
  expect(await aws.writes()).toEqual([]);
});
