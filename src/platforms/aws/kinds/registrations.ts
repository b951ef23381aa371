/** The cluster's machines as targets of load balancers that stay. They come out before the machines stop. */
import type { Instance } from "@aws-sdk/client-ec2";
import { DeregisterInstancesFromLoadBalancerCommand } from "@aws-sdk/client-elastic-load-balancing";
import {
  DeregisterTargetsCommand,
  DescribeTargetHealthCommand,
  type TargetDescription,
} from "@aws-sdk/client-elastic-load-balancing-v2";
import { unless } from "../../../engine/errors.js";
import type { Resource } from "../../../engine/model.js";
import { classicBalancers, type Member, targetGroups } from "../balancers.js";
import { type Aws, type AwsKind, gather, partOf, refs } from "../context.js";
import { ownInstances } from "../ec2-sources.js";

interface Registration {
  readonly handle: string;
  readonly target: TargetDescription;
}

/** An address means a machine only in that machine's VPC: every cluster has a 10.0.0.5. */
function answersTo({ InstanceId, PrivateIpAddress, NetworkInterfaces = [] }: Instance): (string | undefined)[] {
  const secondary = NetworkInterfaces.flatMap(({ PrivateIpAddresses = [], Ipv6Addresses = [] }) => [
    ...PrivateIpAddresses.map((address) => address.PrivateIpAddress),
    ...Ipv6Addresses.map((address) => address.Ipv6Address),
  ]);
  return [InstanceId, PrivateIpAddress, ...secondary];
}

async function registrations<T extends Member>(
  aws: Aws,
  holders: (aws: Aws) => Promise<T[]>,
  targetsOf: (holder: T) => Promise<TargetDescription[]>,
): Promise<Resource<Registration>[]> {
  const [machines, all] = await Promise.all([ownInstances(aws), holders(aws)]);
  const survivors = all.filter(({ Tags }) => aws.scope === "bootstrap" || !aws.subject.marks(Tags));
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
  list: (aws) =>
    registrations(aws, targetGroups, async ({ handle }) => {
      const reply = await unless("gone", aws.elbv2.send(DescribeTargetHealthCommand, { TargetGroupArn: handle }));
      // A deregistered target is listed for some minutes more, and gets no new traffic.
      const live = reply?.TargetHealthDescriptions?.filter(
        ({ TargetHealth }) => !TargetHealth?.State?.endsWith("draining"),
      );
      return live?.flatMap(({ Target }) => Target ?? []) ?? [];
    }),
  remove: async ({ elbv2 }, { data }) =>
    data && elbv2.send(DeregisterTargetsCommand, { TargetGroupArn: data.handle, Targets: [data.target] }),
};

export const classicRegistrationKind: AwsKind<Registration> = {
  name: "elb:target",
  list: (aws) => registrations(aws, classicBalancers, async ({ instances }) => instances.map((Id) => ({ Id }))),
  remove: ({ elb }, { data }) =>
    elb.send(DeregisterInstancesFromLoadBalancerCommand, {
      LoadBalancerName: data?.handle,
      Instances: [{ InstanceId: data?.target.Id }],
    }),
};
