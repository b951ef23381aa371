import { DeleteVpcEndpointsCommand, type VpcEndpoint } from "@aws-sdk/client-ec2";
import { checkItems } from "../client/errors.js";
import {
  type Aws,
  type AwsKind,
  listEach,
  oneOf,
  partOf,
  placedIn,
  pluck,
  type Ref,
  refs,
  tagged,
} from "../context.js";
import { endpoints, instances, ownVpcs } from "../listings/ec2.js";
import { foreignMachines } from "../listings/machines.js";

/** With private DNS an endpoint is how everything in its VPC reaches its service. */
async function clientsOf(
  aws: Aws,
  { PrivateDnsEnabled, VpcId = "", Tags }: VpcEndpoint,
  own: readonly string[],
): Promise<Ref[]> {
  if (!PrivateDnsEnabled) return [];
  if (own.includes(VpcId)) return refs("ec2:vpc", VpcId);
  if (!aws.ownership.marks(Tags)) return [];
  return foreignMachines(aws, pluck(await instances.where(aws, "vpc-id", [VpcId]), "InstanceId"));
}

export const vpcEndpointKind: AwsKind = {
  name: "ec2:vpc-endpoint",
  category: "network",
  idPrefix: "vpce-",
  permissions: { list: ["ec2:DescribeVpcEndpoints"], delete: ["ec2:DeleteVpcEndpoints"] },
  mayUse: ["ec2:vpc"],
  batchSize: 25,
  async list(aws) {
    const [found, own] = await listEach(aws, endpoints.near, ownVpcs);
    return Promise.all(
      found.map(async (endpoint) => {
        const vpc = refs("ec2:vpc", endpoint.VpcId);
        // One that a service made for itself is that service's presence in the network.
        const claims = endpoint.RequesterManaged ? [] : partOf(vpc);
        return {
          ...tagged(aws, endpoint.VpcEndpointId, endpoint.Tags, claims),
          state: endpoint.State?.toLowerCase() === "deleting" ? "deleting" : undefined,
          // One for a gateway is free, and any other is billed in each of its subnets.
          usage: endpoint.SubnetIds?.length
            ? { ...oneOf(endpoint.VpcEndpointType), quantity: endpoint.SubnetIds.length }
            : undefined,
          createdAt: endpoint.CreationTimestamp,
          uses: [...vpc, ...placedIn(endpoint.SubnetIds ?? [], endpoint.Groups)],
          neededBy: await clientsOf(aws, endpoint, own),
        };
      }),
    );
  },
  async removeAll({ ec2 }, batch) {
    const reply = await ec2.send(DeleteVpcEndpointsCommand, { VpcEndpointIds: pluck(batch, "id") });
    checkItems("ec2:DeleteVpcEndpoints", reply.Unsuccessful);
  },
  async poll(aws, batch) {
    const vpcs = batch.flatMap(({ uses = [] }) => uses.filter(({ kind }) => kind === "ec2:vpc").map(({ id }) => id));
    const found = await endpoints.where(aws, "vpc-id", vpcs);
    return found.map(({ VpcEndpointId: id = "", State: status }) => ({ id, status }));
  },
};
