/** The cluster's machines as targets of load balancers that stay. They come out before the machines stop. */

import { DeregisterInstancesFromLoadBalancerCommand } from "@aws-sdk/client-elastic-load-balancing";
import { DeregisterTargetsCommand, type TargetDescription } from "@aws-sdk/client-elastic-load-balancing-v2";
import { type Aws, type AwsKind, arnOf, gather, listEach, partOf, type Resource, refs } from "../context.js";
import { classicBalancers, type Member, targetGroups } from "../listings/balancers.js";
import { answersTo, ownInstances } from "../listings/machines.js";
import { targetsIn } from "../listings/targets.js";

interface Registration {
  readonly handle: string;
  readonly target: TargetDescription;
}

async function registrations<T extends Member>(
  aws: Aws,
  holders: (aws: Aws) => Promise<T[]>,
  targetsOf: (holder: T) => Promise<TargetDescription[]>,
): Promise<Resource<Registration>[]> {
  const [machines, all] = await listEach(aws, ownInstances, holders);
  const survivors = all.filter(({ Tags }) => aws.scope === "bootstrap" || !aws.ownership.marks(Tags));
  return gather(survivors, async (holder) => {
    const near = machines.filter(({ VpcId }) => VpcId === holder.VpcId);
    const targets = near.length > 0 ? await targetsOf(holder) : [];
    return targets.flatMap((target) => {
      const uses = refs("ec2:instance", near.find((machine) => answersTo(machine).includes(target.Id))?.InstanceId);
      const id = `${holder.ref.id}/${target.Id}${target.Port ? `:${target.Port}` : ""}`;
      return uses.length > 0
        ? [{ id, claims: partOf(uses, "sends traffic to"), uses, data: { handle: holder.handle, target } }]
        : [];
    });
  });
}

export const targetRegistrationKind: AwsKind<Registration> = {
  name: "elbv2:target",
  category: "network",
  permissions: {
    list: ["elasticloadbalancing:DescribeTargetHealth"],
    delete: ["elasticloadbalancing:DeregisterTargets"],
    arn: ({ data }) => data?.handle,
  },
  list: (aws) =>
    registrations(aws, targetGroups, async (group) =>
      (await targetsIn(aws, group)).flatMap(({ Target }) => Target ?? []),
    ),
  remove: async ({ elbv2 }, { data }) =>
    data && elbv2.send(DeregisterTargetsCommand, { TargetGroupArn: data.handle, Targets: [data.target] }),
};

export const classicRegistrationKind: AwsKind<Registration> = {
  name: "elb:target",
  category: "network",
  permissions: {
    delete: ["elasticloadbalancing:DeregisterInstancesFromLoadBalancer"],
    arn: ({ data }, aws) => arnOf(aws, "elasticloadbalancing", `loadbalancer/${data?.handle}`),
  },
  list: (aws) => registrations(aws, classicBalancers, async ({ instances }) => instances.map((Id) => ({ Id }))),
  remove: ({ elb }, { data }) =>
    elb.send(DeregisterInstancesFromLoadBalancerCommand, {
      LoadBalancerName: data?.handle,
      Instances: [{ InstanceId: data?.target.Id }],
    }),
};
