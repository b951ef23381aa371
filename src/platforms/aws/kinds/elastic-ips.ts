import { type Address, ReleaseAddressCommand } from "@aws-sdk/client-ec2";
import { except, pluck } from "../../../engine/lists.js";
import type { Ref } from "../../../engine/model.js";
import { type Aws, type AwsKind, listEach, oneOf, orNone, RELEASE_MS, refs, tagged, tiedTo } from "../context.js";
import { v2Balancers } from "../listings/balancers.js";
import { addresses, ownNatGateways } from "../listings/ec2.js";
import { ownInstances } from "../listings/machines.js";
import { forRelated } from "../listings/reads.js";

/** The cluster's NAT gateways and load balancers, by the allocation of each address that they have. */
async function holders(aws: Aws): Promise<Map<string | undefined, Ref[]>> {
  if (aws.scope === "bootstrap") return new Map();
  const [nats, balancers] = await Promise.all([ownNatGateways(aws), orNone(v2Balancers(aws))]);
  return new Map([
    ...nats.flatMap(({ NatGatewayId, NatGatewayAddresses = [] }) =>
      NatGatewayAddresses.map(({ AllocationId }) => [AllocationId, refs("ec2:nat-gateway", NatGatewayId)] as const),
    ),
    ...balancers
      .filter(({ Tags }) => aws.ownership.marks(Tags))
      .flatMap(({ ref, allocations }) => allocations.map((id): [string, Ref[]] => [id, [ref]])),
  ]);
}

/** The addresses that the cluster uses, and that are not among the `known`. They are billed on once it is gone. */
async function untagged(aws: Aws, known: readonly Address[], held: Iterable<string | undefined>): Promise<Address[]> {
  const seen = new Set(known.flatMap(({ AllocationId, PublicIp }) => [AllocationId, PublicIp]));
  const ips = pluck(await ownInstances(aws), "PublicIpAddress");
  const found = await Promise.all([
    addresses.where(aws, "allocation-id", except(held, seen)),
    addresses.where(aws, "public-ip", except(ips, seen)),
  ]);
  return found.flat();
}

/** An address outlives whatever held it, so only its own tag makes it the cluster's. */
export const elasticIpKind: AwsKind<string> = {
  name: "ec2:elastic-ip",
  category: "network",
  idPrefix: "eipalloc-",
  permissions: { list: ["ec2:DescribeAddresses"], delete: ["ec2:ReleaseAddress"] },
  patienceMs: RELEASE_MS,
  async list(aws) {
    const [found, held] = await listEach(aws, addresses.tagged, holders);
    const others = await forRelated(aws, "untagged addresses", untagged(aws, found, held.keys()));
    return [...found, ...others].map((address) => {
      const { AllocationId, PublicIp, Tags, NetworkInterfaceId, InstanceId, NetworkBorderGroup } = address;
      const machine = refs("ec2:instance", InstanceId);
      const holder = held.get(AllocationId) ?? machine;
      const resource = tiedTo(tagged(aws, AllocationId, Tags), holder, "the cluster used this address");
      const usedBy = [...refs("ec2:network-interface", NetworkInterfaceId), ...machine];
      return {
        ...resource,
        name: resource.name ?? PublicIp,
        usedBy,
        usage: oneOf(usedBy.length > 0 || held.has(AllocationId) ? undefined : "idle"),
        data: NetworkBorderGroup,
      };
    });
  },
  // An address of a Local or Wavelength Zone is looked for in its own border group.
  remove: ({ ec2 }, { id, data }) => ec2.send(ReleaseAddressCommand, { AllocationId: id, NetworkBorderGroup: data }),
};
