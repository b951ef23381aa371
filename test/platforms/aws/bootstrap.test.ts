import { beforeAll, describe, expect, test } from "@jest/globals";
import { allow, bucket, classicBalancer, describeInstance, named, role } from "./build.js";
import {
  aws,
  besideNeighbour,
  changesSince,
  ec2,
  elb,
  expectOutcome,
  ID,
  iam,
  metadataDir,
  OWNED,
  run,
  SHARED,
  SMALL,
  useAws,
  ZONE,
} from "./world.js";

useAws();

const destroyBootstrap = (dir, ...flags) => run(["destroy", "bootstrap", "--dir", dir, "--timeout", "150s", ...flags]);

/** The inventory's lines for the bootstrap machine, its disks and its interface. */
function linesOf({ InstanceId, BlockDeviceMappings, NetworkInterfaces }) {
  return [
    `ec2:instance ${InstanceId}`,
    ...BlockDeviceMappings.map(({ Ebs }) => `ec2:volume ${Ebs.VolumeId}`),
    ...NetworkInterfaces.map(({ NetworkInterfaceId }) => `ec2:network-interface ${NetworkInterfaceId}`),
  ];
}

const registrationsOf = (target) => ["aext", "aint", "sint"].map((group) => `elbv2:target ${ID}-${group} ${target}`);
const sorted = (lines) => lines.toSorted((a, b) => (a < b ? -1 : 1));

async function expectDeregisteredFirst() {
  const actions = (await aws.writes()).map((call) => call.action);
  const stop = actions.indexOf("ec2:TerminateInstances");
  expect(actions.slice(0, stop).filter((action) => action.endsWith("DeregisterTargets"))).toHaveLength(3);
  return actions.slice(0, stop);
}

describe("a Terraform-era install", () => {
  let dir, before, machine;
  beforeAll(async () => {
    await besideNeighbour("--bootstrap");
    dir = await aws.seed(ID, "--bootstrap", ...SMALL);
    machine = await describeInstance(await named("bootstrap"));
    // The neighbour's network has the same addresses.
    const { TargetGroups } = await aws.api("elbv2").describe_target_groups({ Names: [`${ID}-2-aint`] });
    const Targets = [{ Id: machine.PrivateIpAddress }];
    await aws.api("elbv2").register_targets({ TargetGroupArn: TargetGroups[0].TargetGroupArn, Targets });
    before = await aws.inventory();
  });

  test("a dry run writes nothing", async () => {
    const { planned } = expectOutcome(await destroyBootstrap(dir, "--dry-run"), "Planned");
    expect(planned.filter(({ kind }) => kind === "ec2:instance")).toMatchObject([{ id: machine.InstanceId }]);
    expect(await aws.writes()).toEqual([]);
  });

  test("loses exactly its bootstrap resources, the registrations by IP first, and the masters stay registered", async () => {
    const group = await named("bootstrap-sg");
    await aws.configure({ slow: 0.03 });
    expectOutcome(await destroyBootstrap(dir), "Completed");
    const byName = before.filter((line) => line.includes(` ${ID}-bootstrap`) || line.includes(group));
    expect(byName).toEqual(expect.arrayContaining([`iam:role ${ID}-bootstrap-role`, `s3:bucket ${ID}-bootstrap`]));
    const lost = sorted([...linesOf(machine), ...registrationsOf(machine.PrivateIpAddress), ...byName]);
    expect(await changesSince(before)).toEqual({ lost, extra: [] });
    expect((await aws.inventory()).filter((line) => line.startsWith(`elbv2:target ${ID}-aint `))).toHaveLength(3);
    await expectDeregisteredFirst();
  });

  test("a second run succeeds and writes nothing", async () => {
    await aws.forgetCalls();
    expect((await destroyBootstrap(dir)).code).toBe(0);
    expect(await aws.writes()).toEqual([]);
  });
});

test("a Cluster API-era install loses its machine, address, bucket, SSH rule and registrations by ID, and no more", async () => {
  await besideNeighbour("--bootstrap", "--cluster-api");
  const dir = await aws.seed(ID, "--bootstrap", "--cluster-api", ...SMALL);
  const [machine, masters] = [await describeInstance(await named("bootstrap")), await named("master-sg")];
  await allow(masters, 22, "192.0.2.0/24");
  const before = await aws.inventory();
  const lost = sorted([
    ...linesOf(machine),
    ...registrationsOf(machine.InstanceId),
    `ec2:elastic-ip ${await named(`eip-ec2-${machine.InstanceId}`)}`,
    `ec2:ingress-rule ${masters} tcp/22 0.0.0.0/0`,
    `s3:bucket openshift-bootstrap-data-${ID}`,
    `s3:object openshift-bootstrap-data-${ID} control-plane/${ID}-bootstrap`,
  ]);
  expectOutcome(await destroyBootstrap(dir), "Completed");
  expect(await changesSince(before)).toEqual({ lost, extra: [] });
  expect(await expectDeregisteredFirst()).toContain("ec2:RevokeSecurityGroupIngress");
});

test("what the control plane or the user shares with the bootstrap machine stays", async () => {
  await besideNeighbour("--bootstrap");
  const dir = await aws.seed(ID, "--bootstrap", ...SMALL);
  const [bootstrap, master, group] = [await named("bootstrap"), await named("master-0"), await named("bootstrap-sg")];
  const InstanceProfileName = `${ID}-bootstrap-profile`;
  await iam.remove_role_from_instance_profile({ InstanceProfileName, RoleName: `${ID}-bootstrap-role` });
  await iam.add_role_to_instance_profile({ InstanceProfileName, RoleName: await role("corporate-nodes", SHARED) });
  const { NetworkInterfaceId } = (await describeInstance(master)).NetworkInterfaces[0];
  await ec2.modify_network_interface_attribute({ NetworkInterfaceId, Groups: [await named("master-sg"), group] });
  await classicBalancer("api", await named(`private-${ZONE}`, "subnet"));
  await elb.register_instances_with_load_balancer({
    LoadBalancerName: "api",
    Instances: [{ InstanceId: bootstrap }, { InstanceId: master }],
  });
  const before = await aws.inventory();
  expectOutcome(await destroyBootstrap(dir), "Completed");
  const { lost } = await changesSince(before);
  expect(lost).toEqual(
    expect.arrayContaining([`ec2:instance ${bootstrap}`, `iam:instance-profile ${InstanceProfileName}`]),
  );
  expect(lost.filter((line) => line.startsWith("elb:"))).toEqual([`elb:target api ${bootstrap}`]);
  expect(lost.filter((line) => line.includes(group) || /^\S+ corporate-nodes/.test(line))).toEqual([]);
});

test("an Ignition bucket with a random name is found without the tagging API", async () => {
  await aws.reset();
  await bucket("terraform-2019", { ...OWNED, Name: `${ID}-2-bootstrap` });
  const before = await aws.inventory();
  await bucket("terraform-2020", { ...OWNED, Name: `${ID}-bootstrap` });
  await aws.configure({ faults: [{ action: "GetResources", code: "AccessDeniedException" }] });
  expectOutcome(await destroyBootstrap(metadataDir()), "Completed");
  expect(await changesSince(before)).toEqual({ lost: [], extra: [] });
});
