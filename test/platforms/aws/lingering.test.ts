/** What does not go when it is first asked to. */
import { afterEach, beforeEach, expect, test } from "@jest/globals";
import {
  alias,
  balancer,
  bucket,
  group,
  instance,
  records,
  spec,
  subnet,
  tag,
  tagList,
  vpc,
  zoneNamed,
} from "./build.js";
import { shippedPolicy } from "./policies.js";
import { refusal, startProxy } from "./proxy.js";
import { ACCOUNT, aws, besideNeighbour, changesSince, destroy, ec2, efs, elbv2, expectAsBefore } from "./world.js";
import { expectOutcome, ID, ids, metadataDir, OWNED, run, SHARED, useAws } from "./world.js";

useAws();
beforeEach(() => besideNeighbour());
afterEach(() => aws.configure({ mishaps: {} }));

test("the interfaces that deleted balancers leave detached go, whichever run deleted the balancer", async () => {
  await aws.configure({ mishaps: { left_interfaces: true } });
  const network = await vpc();
  const borrowed = await subnet(network);
  const abandon = async (...input) =>
    elbv2.delete_load_balancer({ LoadBalancerArn: (await balancer(...input)).LoadBalancerArn });
  await abandon(`${ID}-2-int`, borrowed);
  const before = await aws.inventory();
  await tag(borrowed, SHARED);
  await abandon("in-own-vpc", await subnet(await vpc(OWNED), OWNED));
  await abandon("behind-own-group", borrowed, {}, { SecurityGroups: [await group(network, "lb", OWNED)] });
  await abandon(`${ID}-int`, borrowed);
  await balancer("alive", borrowed, OWNED);
  await aws.configure({ slow: 0.05 });
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
});

test("an instance that is stuck in shutting-down is terminated again", async () => {
  const before = await aws.inventory();
  const stuck = await instance(await subnet(await vpc(OWNED), OWNED), OWNED);
  await aws.configure({ mishaps: { stuck: true } });
  await ec2.terminate_instances({ InstanceIds: [stuck] });
  expect(ids(expectOutcome(await destroy(metadataDir()), "Completed").deleted)).toContain(stuck);
  await expectAsBefore(before);
});

test("another account's pending request for a peering is rejected, and the cluster's own is withdrawn", async () => {
  const [other, hub] = [aws.api("ec2", { account: "210987654321" }), await vpc({}, "10.8.0.0/16")];
  const before = await aws.inventory();
  const network = await vpc(OWNED);
  const { VpcId } = (await other.create_vpc({ CidrBlock: "10.9.0.0/16" })).Vpc;
  await other.create_vpc_peering_connection({ VpcId, PeerVpcId: network, PeerOwnerId: ACCOUNT });
  await ec2.create_vpc_peering_connection({ VpcId: network, PeerVpcId: hub });
  expectOutcome(await destroy(metadataDir()), "Completed");
  await expectAsBefore(before);
  const peering = (await aws.writes()).filter(({ action }) => action.includes("Peering"));
  expect(peering.map(({ action, status }) => `${action} ${status}`).sort()).toEqual([
    "ec2:DeleteVpcPeeringConnection 200",
    "ec2:RejectVpcPeeringConnection 200",
  ]);
});

test("the shipped policy is enough to untag a borrowed balancer, bucket and file system", async () => {
  await balancer("corporate", await subnet(await vpc()), SHARED);
  await bucket("corporate", SHARED);
  await efs.create_file_system({ CreationToken: "corporate", Tags: tagList(SHARED) });
  const before = await aws.inventory();
  await aws.configure({ allow: shippedPolicy() });
  expect(expectOutcome(await destroy(metadataDir()), "Completed").deleted).toHaveLength(3);
  expectOutcome(await destroy(metadataDir()), "NothingFound");
  expect(await changesSince(before)).toEqual({ lost: [], extra: [] });
});

test("an interface that its service still holds, and a record that Route 53 refuses in its own form, are tried again", async () => {
  const home = await subnet(await vpc());
  const before = await aws.inventory();
  await ec2.create_network_interface({ SubnetId: home, ...spec("network-interface", OWNED) });
  const { DNSName } = await balancer(`${ID}-ext`, home, OWNED);
  await records(await zoneNamed("example.com"), [alias("api.alpha.example.com", DNSName)]);
  const body = `<?xml version="1.0"?>
<InvalidChangeBatch xmlns="https://route53.amazonaws.com/doc/2013-04-01/"><Messages><Message>the values do not match</Message></Messages></InvalidChangeBatch>`;
  const refusals = { interface: 6, record: 1 };
  const proxy = await startProxy(({ action, service, write }) => {
    if (action === "DeleteNetworkInterface" && refusals.interface-- > 0) return refusal("ec2", "AuthFailure", 401);
    return service === "route53" && write && refusals.record-- > 0 && { status: 400, body };
  });
  expectOutcome(await run(["destroy", "cluster", "--dir", metadataDir()], proxy.env).finally(proxy.stop), "Completed");
  await expectAsBefore(before);
});
