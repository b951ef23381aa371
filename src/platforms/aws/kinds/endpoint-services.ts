import * as api from "@aws-sdk/client-ec2";
import { checkItems } from "../client/errors.js";
import { type Aws, hasAny, refs, tagged } from "../context.js";
import { balancerRef } from "../listings/balancers.js";
import { source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const services = source(api.DescribeVpcEndpointServiceConfigurationsCommand, (page) => page.ServiceConfigurations);
const connections = source(api.DescribeVpcEndpointConnectionsCommand, (page) => page.VpcEndpointConnections);

/** The endpoints whose connection to a service is in this state. */
async function connected(aws: Aws, id: string, state: string): Promise<string[]> {
  return (await connections.where(aws, "service-id", [id]))
    .filter(({ ServiceId, VpcEndpointState }) => ServiceId === id && VpcEndpointState?.toLowerCase() === state)
    .flatMap(({ VpcEndpointId }) => VpcEndpointId ?? []);
}

/** All are listed, since a foreign one may stand in front of an owned load balancer. A live connection is a user. */
export const endpointServiceKind = orFromIndex({
  name: "ec2:vpc-endpoint-service",
  category: "network",
  idPrefix: "vpce-svc-",
  permissions: {
    list: ["ec2:DescribeVpcEndpointConnections", "ec2:DescribeVpcEndpointServiceConfigurations"],
    delete: ["ec2:DeleteVpcEndpointServiceConfigurations", "ec2:RejectVpcEndpointConnections"],
    when: async ({ id }, _, aws) => ({
      "ec2:RejectVpcEndpointConnections": await hasAny(connected(aws, id, "pendingacceptance")),
    }),
  },
  mayUse: ["elbv2:load-balancer"],
  async list(aws) {
    const found = (await services.all(aws)).filter(({ ServiceState }) => ServiceState !== "Deleted");
    return Promise.all(
      found.map(async ({ ServiceId = "", Tags, NetworkLoadBalancerArns = [], GatewayLoadBalancerArns = [] }) => ({
        ...tagged(aws, ServiceId, Tags),
        uses: [...NetworkLoadBalancerArns, ...GatewayLoadBalancerArns].map(balancerRef),
        usedBy: aws.ownership.marks(Tags)
          ? refs("ec2:vpc-endpoint", ...(await connected(aws, ServiceId, "available")))
          : [],
      })),
    );
  },
  async remove(aws, { id }) {
    const VpcEndpointIds = await connected(aws, id, "pendingacceptance");
    if (VpcEndpointIds.length > 0)
      await aws.ec2.send(api.RejectVpcEndpointConnectionsCommand, { ServiceId: id, VpcEndpointIds });
    const reply = await aws.ec2.send(api.DeleteVpcEndpointServiceConfigurationsCommand, { ServiceIds: [id] });
    checkItems("ec2:DeleteVpcEndpointServiceConfigurations", reply.Unsuccessful);
  },
});
