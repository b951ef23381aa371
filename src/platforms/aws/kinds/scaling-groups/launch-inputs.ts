/** What an Auto Scaling group launches its machines from and into. */
import type { AutoScalingGroup, LaunchTemplateSpecification } from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand } from "@aws-sdk/client-ec2";
import { unless } from "../../../../engine/errors.js";
import { lastPart } from "../../client/partitions.js";
import { type Aws, gather, perRun, pluck, type Ref, refs } from "../../context.js";
import { targetGroupRef } from "../../listings/balancers.js";
import { scalingGroups } from "../../listings/machines.js";
import { ifAllowed } from "../../listings/reads.js";

function templatesOf({ LaunchTemplate, MixedInstancesPolicy }: AutoScalingGroup): LaunchTemplateSpecification[] {
  const mixed = MixedInstancesPolicy?.LaunchTemplate;
  const others = [mixed, ...(mixed?.Overrides ?? [])].map((one) => one?.LaunchTemplateSpecification);
  return [LaunchTemplate, ...others].flatMap((template) => (template?.LaunchTemplateId ? [template] : []));
}

export function inputsOf(group: AutoScalingGroup): Ref[] {
  const { VPCZoneIdentifier = "", LoadBalancerNames = [], TargetGroupARNs = [] } = group;
  return [
    ...refs("ec2:launch-template", ...pluck(templatesOf(group), "LaunchTemplateId")),
    ...refs("ec2:subnet", ...VPCZoneIdentifier.split(",").map((id) => id.trim())),
    ...refs("elb:load-balancer", ...LoadBalancerNames),
    ...TargetGroupARNs.map(targetGroupRef),
  ];
}

async function namedIn(
  aws: Aws,
  { LaunchTemplateId, Version = "$Default" }: LaunchTemplateSpecification,
): Promise<Ref[]> {
  const read = aws.ec2.send(DescribeLaunchTemplateVersionsCommand, { LaunchTemplateId, Versions: [Version] });
  const reply = await ifAllowed(aws, "what other Auto Scaling groups launch with", unless("gone", read));
  const {
    ImageId,
    IamInstanceProfile: profile,
    SecurityGroupIds = [],
    NetworkInterfaces = [],
    Placement,
  } = reply?.LaunchTemplateVersions?.[0]?.LaunchTemplateData ?? {};
  return [
    ...refs("ec2:image", ImageId),
    ...refs("iam:instance-profile", profile?.Name ?? lastPart(profile?.Arn)),
    ...refs("ec2:security-group", ...SecurityGroupIds, ...NetworkInterfaces.flatMap(({ Groups = [] }) => Groups)),
    ...refs("ec2:placement-group", Placement?.GroupId),
  ];
}

/** By name, what the templates of the foreign groups name that have no machine to show it. A call for each, so once. */
export const idleGroupsNeed = perRun(async (aws): Promise<Map<string | undefined, Ref[]>> => {
  const all = aws.ownership.target ? await scalingGroups(aws) : [];
  const idle = all.filter(
    ({ Tags, Instances = [], MaxSize }) => !aws.ownership.marks(Tags) && Instances.length === 0 && MaxSize,
  );
  const needs = async (group: AutoScalingGroup): Promise<[string | undefined, Ref[]]> => [
    group.AutoScalingGroupName,
    await gather(templatesOf(group), (template) => namedIn(aws, template)),
  ];
  return new Map(await Promise.all(idle.map(needs)));
});
