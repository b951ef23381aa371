import { DeleteNetworkInterfaceCommand, type Instance, type NetworkInterface } from "@aws-sdk/client-ec2";
import { except, pluck } from "../../../engine/lists.js";
import type { Claim, Ref, Resource } from "../../../engine/model.js";
import { keyOf } from "../../../engine/model.js";
import { ifListed, listEach, orNone, refs } from "../../shared/listing.js";
import { type Aws, type AwsKind, partOf, placedIn, RELEASE_MS, tagged, tiedTo } from "../context.js";
import { balancers } from "../listings/balancers.js";
import {
  addresses,
  borrowedVpcs,
  endpoints,
  gatewaysByVpc,
  groups,
  instances,
  interfaces,
  natGateways,
  ownVpcs,
  subnets,
} from "../listings/ec2.js";
import { ownInstances } from "../listings/machines.js";

/** How each service describes the interfaces that it manages. */
const OWNERS = [
  ["elbv2:load-balancer", /^ELB ((?:app|net|gwy)\/\S+)$/],
  ["elb:load-balancer", /^ELB ([\w-]+)$/],
  ["ec2:nat-gateway", /^Interface for NAT Gateway (nat-\w+)$/],
  ["ec2:vpc-endpoint", /^VPC Endpoint Interface (vpce-\w+)$/],
  ["efs:mount-target", /^EFS mount target for fs-\w+ \((fsmt-\w+)\)$/],
] as const;

/** Anybody can write a description, so it counts only on an interface that a service manages. */
function ownerOf({ Description = "", RequesterManaged, InterfaceType = "interface" }: NetworkInterface): Ref[] {
  if (!RequesterManaged && InterfaceType === "interface") return [];
  return OWNERS.flatMap(([kind, pattern]) => refs(kind, pattern.exec(Description)?.[1]));
}

/** Every interface that uses something of the cluster, or that something of the cluster has. */
async function search(aws: Aws): Promise<NetworkInterface[]> {
  const [own, nets, firewalls] = await listEach(aws, ownVpcs, subnets.marked, groups.marked);
  const outside = <T extends { VpcId?: string }>(items: readonly T[]): T[] =>
    items.filter(({ VpcId = "" }) => !own.includes(VpcId));
  const named = async (): Promise<NetworkInterface[]> => {
    const owned = (await orNone(balancers(aws))).filter(({ Tags }) => aws.ownership.marks(Tags));
    const infraID = aws.scope === "cluster" && (await borrowedVpcs(aws)).length > 0 && aws.ownership.target?.infraID;
    // The installer's own balancers are known by their names, even once an earlier run has deleted them.
    const earlier = infraID ? [`ELB net/${infraID}-ext/*`, `ELB net/${infraID}-int/*`] : [];
    return interfaces.where(aws, "description", [...outside(owned).map(({ ref }) => `ELB ${ref.id}`), ...earlier]);
  };
  const lists = await Promise.all([
    interfaces.near(aws),
    interfaces.where(aws, "subnet-id", pluck(outside(nets), "SubnetId")),
    interfaces.where(aws, "group-id", pluck(outside(firewalls), "GroupId")),
    named(),
  ]);
  const [machines, ips] = await listEach(aws, ownInstances, addresses.marked);
  const wanted = [...machines.flatMap((machine) => machine.NetworkInterfaces ?? []), ...ips];
  const missing = except(pluck(wanted, "NetworkInterfaceId"), pluck(lists.flat(), "NetworkInterfaceId"));
  return [...lists.flat(), ...(await interfaces.where(aws, "network-interface-id", missing))];
}

/** Which of these owners are known to have ended. One whose listing fails is taken to be alive. */
async function endedAmong(aws: Aws, found: readonly NetworkInterface[]): Promise<Set<string>> {
  const owners = found.filter(({ OwnerId = aws.id }) => OwnerId === aws.id).flatMap(ownerOf);
  const check = async (kind: string, alive: (ids: string[]) => Promise<(string | undefined)[]>): Promise<Ref[]> => {
    const ids = owners.filter((owner) => owner.kind === kind).map(({ id }) => id);
    const living = ids.length > 0 && (await ifListed(alive(ids)));
    return living ? refs(kind, ...except(ids, living)) : [];
  };
  const balancerIds = async (): Promise<string[]> => (await balancers(aws)).map(({ ref }) => ref.id);
  const ended = await Promise.all([
    check("elb:load-balancer", balancerIds),
    check("elbv2:load-balancer", balancerIds),
    check("ec2:nat-gateway", async (ids) => {
      const near = pluck(await natGateways.near(aws), "NatGatewayId");
      const others = await natGateways.where(aws, "nat-gateway-id", except(ids, near));
      return [...near, ...pluck(others, "NatGatewayId")];
    }),
    check("ec2:vpc-endpoint", async () => {
      const all = await endpoints.where(aws, "vpc-id", pluck(found, "VpcId"));
      return pluck(all, "VpcEndpointId");
    }),
  ]);
  return new Set(ended.flat().map(keyOf));
}

/** An interface that outlasts its owner by this much belongs to something that these credentials cannot see. */
function isOverdue({ orphanedAt, runtime }: Aws, id: string): boolean {
  return runtime.clock.now() - (orphanedAt.get(id) ?? Infinity) > RELEASE_MS;
}

/** An interface that its ended owner has left detached serves nothing, and AWS may never remove it. */
function leftBehind({ ownership }: Aws, one: NetworkInterface, owner: readonly Ref[]): Claim[] {
  const places = [...refs("ec2:vpc", one.VpcId), ...placedIn([one.SubnetId], one.Groups)];
  const cluster = /^ELB net\/(.+)-(?:ext|int)\/\w+$/.exec(one.Description ?? "")?.[1];
  if (cluster && cluster === ownership.target?.infraID)
    return [{ by: "us", evidence: `left by ${owner[0]?.id}, a name generated for this cluster` }];
  return [...partOf(owner), ...partOf(places, `left by the deleted ${owner[0]?.id} in`)];
}

/** Whose it is besides its tags, and whether it goes by itself. */
function belonging(
  aws: Aws,
  one: NetworkInterface,
  machine: (Instance & { readonly isOwn: boolean }) | undefined,
  ended: ReadonlySet<string>,
): Pick<Resource, "claims" | "state" | "usedBy"> {
  const { NetworkInterfaceId: id = "", Attachment, Status, RequesterManaged, VpcId } = one;
  const owner = ownerOf(one);
  if (owner.some((ref) => ended.has(keyOf(ref)))) {
    if (Status === "available") return { claims: leftBehind(aws, one, owner) };
    if (!aws.orphanedAt.has(id)) aws.orphanedAt.set(id, aws.runtime.clock.now());
    return { claims: partOf(owner), state: isOverdue(aws, id) ? undefined : "deleting" };
  }
  if (owner.length > 0) return { claims: partOf(owner), state: "passive", usedBy: owner };
  const inVpc = RequesterManaged || one.Operator?.Managed ? [] : partOf(refs("ec2:vpc", VpcId), "unused interface in");
  if (Status === "available") return { claims: inVpc };
  const usedBy = refs("ec2:instance", Attachment?.InstanceId);
  if (!Attachment?.DeleteOnTermination) return { claims: machine?.isOwn ? inVpc : [], usedBy };
  const leaving = machine?.State?.Name === "shutting-down" || machine?.State?.Name === "terminated";
  return { claims: partOf(usedBy, "deleted on termination of"), state: leaving ? "deleting" : undefined, usedBy };
}

/** Whatever runs in a network has an interface there, so these show every user of a subnet, group or address. */
export const networkInterfaceKind: AwsKind = {
  name: "ec2:network-interface",
  category: "network",
  idPrefix: "eni-",
  permissions: { list: ["ec2:DescribeNetworkInterfaces"], delete: ["ec2:DeleteNetworkInterface"] },
  mayUse: ["ec2:subnet", "ec2:security-group", "ec2:elastic-ip"],
  patienceMs: RELEASE_MS,
  async list(aws) {
    const [found, gatewaysOf, near, own] = await Promise.all([
      search(aws),
      gatewaysByVpc(aws),
      orNone(instances.near(aws)),
      ownInstances(aws),
    ]);
    const byId = new Map([
      ...near.map((one) => [one.InstanceId, { ...one, isOwn: aws.ownership.marks(one.Tags) }] as const),
      ...own.map((one) => [one.InstanceId, { ...one, isOwn: true }] as const),
    ]);
    const ended = await endedAmong(aws, found);
    return found.map((one) => {
      const { claims, ...links } = belonging(aws, one, byId.get(one.Attachment?.InstanceId), ended);
      const machine = refs("ec2:instance", one.Attachment?.InstanceId);
      const plain = tagged(aws, one.NetworkInterfaceId, one.TagSet, claims);
      const resource = tiedTo(plain, machine, "a machine of the cluster had it attached");
      return {
        ...resource,
        ...links,
        name: resource.name ?? (one.Description || undefined),
        uses: [...placedIn([one.SubnetId], one.Groups), ...(one.Association?.PublicIp ? gatewaysOf(one.VpcId) : [])],
      };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteNetworkInterfaceCommand, { NetworkInterfaceId: id }),
  async poll(aws, batch) {
    const found = await interfaces.where(aws, "network-interface-id", pluck(batch, "id"));
    return found.map(({ NetworkInterfaceId: id = "", Status: status }) => {
      if (!aws.orphanedAt.has(id)) aws.orphanedAt.set(id, aws.runtime.clock.now());
      const failed = isOverdue(aws, id) ? "the service that manages it has not removed it" : undefined;
      return { id, status, failed, idle: status === "available" };
    });
  },
};
