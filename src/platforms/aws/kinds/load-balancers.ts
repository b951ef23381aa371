import { DeleteLoadBalancerCommand as DeleteClassicCommand } from "@aws-sdk/client-elastic-load-balancing";
import * as api from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import {
  type Aws,
  type AwsKind,
  arnOf,
  ifListed,
  oneOf,
  orNone,
  pluck,
  type Ref,
  type Resource,
  refs,
  tagged,
} from "../context.js";
import { type Balancer, classicBalancers, v2Balancers } from "../listings/balancers.js";
import { isOn, onOwnBalancers } from "../listings/listeners.js";
import { foreignMachines } from "../listings/machines.js";
import { servedByGroup } from "../listings/targets.js";

/** By how the ID of one that is not classic begins. */
const TYPES: Readonly<Record<string, string>> = { "app/": "application", "net/": "network", "gwy/": "gateway" };
const PROTECTION = "deletion_protection.enabled";

/** A load balancer is a workload: one with no owner tag is foreign, even in the cluster's own VPC. */
function describe(aws: Aws, { ref, name, handle, Tags, createdAt, subnets, groups }: Balancer): Resource<string> {
  const uses = [...refs("ec2:subnet", ...subnets), ...refs("ec2:security-group", ...groups)];
  return {
    ...tagged(aws, ref.id, Tags),
    name: name === ref.id ? undefined : name,
    createdAt,
    uses,
    usage: oneOf(TYPES[ref.id.slice(0, 4)]),
    data: handle,
  };
}

async function protectionOf({ elbv2, ownership }: Aws, { handle, Tags }: Balancer): Promise<string | undefined> {
  if (!ownership.marks(Tags)) return undefined;
  const read = elbv2.send(api.DescribeLoadBalancerAttributesCommand, { LoadBalancerArn: handle });
  const reply = await unless("gone", read);
  const isSet = reply?.Attributes?.some(({ Key, Value }) => Key === PROTECTION && Value?.toLowerCase() === "true");
  return isSet ? "deletion protection" : undefined;
}

/** The foreign workloads behind it, and the target groups that another cluster has put there. */
async function servedBy(aws: Aws, { ref, Tags }: Balancer): Promise<Ref[]> {
  if (!aws.ownership.marks(Tags)) return [];
  return [...((await ifListed(servedByGroup(aws))) ?? [])]
    .filter(([group]) => group.balancers.some(({ id }) => id === ref.id))
    .flatMap(([group, served]) => (aws.ownership.rivals(group.Tags).length > 0 ? [...served, group.ref] : served));
}

export const classicLoadBalancerKind: AwsKind<string> = {
  name: "elb:load-balancer",
  category: "network",
  slow: true,
  permissions: {
    list: ["elasticloadbalancing:DescribeLoadBalancers", "elasticloadbalancing:DescribeTags"],
    delete: ["elasticloadbalancing:DeleteLoadBalancer"],
    arn: ({ id }, aws) => arnOf(aws, "elasticloadbalancing", `loadbalancer/${id}`),
  },
  mayUse: ["ec2:subnet", "ec2:security-group"],
  list: async (aws) =>
    Promise.all(
      (await classicBalancers(aws)).map(async (one) => ({
        ...describe(aws, one),
        neededBy: aws.ownership.marks(one.Tags) ? await foreignMachines(aws, one.instances) : [],
      })),
    ),
  remove: ({ elb }, { id }) => elb.send(DeleteClassicCommand, { LoadBalancerName: id }),
};

/** Its listeners go with it. Its interfaces stay a while longer, and hold its subnets and addresses meanwhile. */
export const loadBalancerKind: AwsKind<string> = {
  name: "elbv2:load-balancer",
  category: "network",
  indexTypes: ["elasticloadbalancing:loadbalancer"],
  slow: true,
  permissions: {
    list: [
      "elasticloadbalancing:DescribeLoadBalancerAttributes",
      "elasticloadbalancing:DescribeLoadBalancers",
      "elasticloadbalancing:DescribeTags",
    ],
    delete: ["elasticloadbalancing:DeleteLoadBalancer", "elasticloadbalancing:ModifyLoadBalancerAttributes"],
    when: ({ protection }) => ({ "elasticloadbalancing:ModifyLoadBalancerAttributes": protection !== undefined }),
    arn: ({ data }) => data,
  },
  mayUse: ["ec2:subnet", "ec2:security-group", "elbv2:target-group"],
  list: async (aws) =>
    Promise.all(
      (await v2Balancers(aws)).map(async (one) => {
        const [protection, neededBy, listeners] = await Promise.all([
          protectionOf(aws, one),
          servedBy(aws, one),
          orNone(onOwnBalancers(aws)),
        ]);
        const mayTake = pluck(listeners, "ref").filter(({ id }) => isOn(id, one.ref));
        return { ...describe(aws, one), protection, neededBy, mayTake };
      }),
    ),
  remove: ({ elbv2 }, { data }) => elbv2.send(api.DeleteLoadBalancerCommand, { LoadBalancerArn: data }),
  unprotect: ({ elbv2 }, { data }) =>
    elbv2.send(api.ModifyLoadBalancerAttributesCommand, {
      LoadBalancerArn: data,
      Attributes: [{ Key: PROTECTION, Value: "false" }],
    }),
};
