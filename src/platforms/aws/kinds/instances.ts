import type { AutoScalingGroup } from "@aws-sdk/client-auto-scaling";
import * as api from "@aws-sdk/client-ec2";
import { hasCode, unless } from "../../../engine/errors.js";
import { pluck } from "../../../engine/lists.js";
import type { Ref, Resource } from "../../../engine/model.js";
import { lastPart } from "../client/partitions.js";
import { type Aws, type AwsKind, gather, listEach, oneOf, partOf, placedIn, refs, tagged, tagsOf } from "../context.js";
import { instances } from "../listings/ec2.js";
import { markAsOwned } from "../listings/ec2-tags.js";
import { GROUP_KEY, groupMembers, ownInstances, ownScalingGroups } from "../listings/machines.js";

/** Stop protection refuses termination too. */
const PROTECTIONS = [
  { Attribute: "disableApiTermination", field: "DisableApiTermination", label: "termination protection" },
  { Attribute: "disableApiStop", field: "DisableApiStop", label: "stop protection" },
] as const;

const LINUX = "Linux/UNIX";

type Protection = (typeof PROTECTIONS)[number];

interface Data {
  readonly instance: api.Instance;
  readonly protections: readonly Protection[];
}

const stateOf = ({ State }: api.Instance): Resource["state"] =>
  State?.Name === "terminated" ? "gone" : State?.Name === "shutting-down" ? "deleting" : undefined;

function protectionsOf({ ec2 }: Aws, InstanceId: string): Promise<Protection[]> {
  return gather(PROTECTIONS, async (protection) => {
    const { Attribute, field } = protection;
    try {
      const reply = await unless("gone", ec2.send(api.DescribeInstanceAttributeCommand, { InstanceId, Attribute }));
      return reply?.[field]?.Value ? [protection] : [];
    } catch (error) {
      // The isolated regions have no stop protection, and reject its name.
      if (hasCode(error, /^(InvalidParameter|Unsupported)/) && Attribute === "disableApiStop") return [];
      throw error;
    }
  });
}

/** Those of the cluster's instances, by ID. At two calls each they are the longest part of a discovery, so they start early. */
async function ownProtections(aws: Aws): Promise<Map<string | undefined, Protection[]>> {
  const standing = (await ownInstances(aws)).filter((one) => !stateOf(one));
  const reads = standing.map(
    async ({ InstanceId = "" }) => [InstanceId, await protectionsOf(aws, InstanceId)] as const,
  );
  return new Map(await Promise.all(reads));
}

/** Why one of the cluster's instances cannot be ended here. `group` is its Auto Scaling group, if that is the cluster's. */
function obstacleOf({ Operator, Tags }: api.Instance, group: AutoScalingGroup | undefined): string | undefined {
  if (Operator?.Managed) return `${Operator.Principal ?? "a service"} manages it; delete it there, then run again`;
  const scaler = group ? undefined : tagsOf(Tags)[GROUP_KEY];
  return (
    scaler &&
    `Auto Scaling group ${scaler} would replace it; delete that group, or give it the owner tag, then run again`
  );
}

/** Its type, and whatever makes it cost other than a shared on-demand Linux machine of that type. */
function billedAs({ InstanceType, InstanceLifecycle, Placement, PlatformDetails = LINUX }: api.Instance): string {
  const tenancy = Placement?.Tenancy === "default" ? undefined : Placement?.Tenancy;
  return [InstanceType, InstanceLifecycle, tenancy, PlatformDetails !== LINUX && PlatformDetails]
    .filter(Boolean)
    .join(" ");
}

function attached(instance: api.Instance, cascading: boolean): Ref[] {
  const { BlockDeviceMappings: disks = [], NetworkInterfaces: interfaces = [] } = instance;
  return [
    ...disks.flatMap(({ Ebs }) =>
      Boolean(Ebs?.DeleteOnTermination) === cascading ? refs("ec2:volume", Ebs?.VolumeId) : [],
    ),
    ...interfaces
      .filter(({ Attachment }) => Boolean(Attachment?.DeleteOnTermination) === cascading)
      .flatMap((one) => refs("ec2:network-interface", one.NetworkInterfaceId)),
  ];
}

function describe(
  aws: Aws,
  instance: api.Instance,
  found: readonly Protection[],
  groups: readonly AutoScalingGroup[],
): Resource<Data> {
  const scaler = tagsOf(instance.Tags)[GROUP_KEY];
  const group = groups.find(({ AutoScalingGroupName }) => AutoScalingGroupName === scaler);
  const membership = partOf(refs("autoscaling:group", scaler), "member of");
  const resource = tagged(aws, instance.InstanceId, instance.Tags, membership);
  const state = stateOf(instance);
  if (state === "gone") return { ...resource, state };
  const running = instance.State?.Name === "running" || instance.State?.Name === "pending";
  const protections = state ? [] : found;
  const labels: string[] = pluck(protections, "label");
  // It binds only the group, so there is nothing to turn off. But somebody has asked that the machine stay.
  if (group?.Instances?.some((one) => one.InstanceId === resource.id && one.ProtectedFromScaleIn))
    labels.push("scale-in protection");
  return {
    ...resource,
    state,
    running,
    usage: running ? oneOf(billedAs(instance)) : undefined,
    createdAt: instance.LaunchTime,
    protection: labels.join(" and ") || undefined,
    obstacle: obstacleOf(instance, group),
    takes: attached(instance, true),
    uses: [
      ...attached(instance, false),
      ...placedIn([instance.SubnetId], instance.SecurityGroups),
      ...refs("iam:instance-profile", lastPart(instance.IamInstanceProfile?.Arn)),
      ...refs("ec2:placement-group", instance.Placement?.GroupId),
      ...refs("ec2:dedicated-host", instance.Placement?.HostId),
    ],
    data: { instance, protections },
  };
}

const terminate: AwsKind<Data>["removeAll"] = ({ ec2 }, batch) =>
  ec2.send(api.TerminateInstancesCommand, { InstanceIds: pluck(batch, "id") });

/** An instance keeps its volumes and interfaces until it is `terminated`, and stays listed for an hour after. */
export const instanceKind: AwsKind<Data> = {
  name: "ec2:instance",
  idPrefix: "i-",
  reach: "home",
  slow: true,
  usualMs: [30_000, 120_000],
  permissions: {
    list: ["ec2:DescribeInstanceAttribute", "ec2:DescribeInstances"],
    delete: [
      "ec2:CreateTags",
      "ec2:ModifyInstanceAttribute",
      "ec2:ModifyNetworkInterfaceAttribute",
      "ec2:TerminateInstances",
    ],
    when: ({ data }, survivors) => ({
      "ec2:CreateTags": survivors.length > 0 ? undefined : false,
      "ec2:ModifyInstanceAttribute":
        Boolean(data?.protections.length) || pluck(survivors, "kind").includes("ec2:volume"),
      "ec2:ModifyNetworkInterfaceAttribute": pluck(survivors, "kind").includes("ec2:network-interface"),
    }),
  },
  role: "machine",
  async list(aws) {
    const [near, members, protections, groups] = await listEach(
      aws,
      instances.near,
      groupMembers,
      ownProtections,
      ownScalingGroups,
    );
    const distinct = new Map([...near, ...members].map((instance) => [instance.InstanceId, instance]));
    return [...distinct].map(([id, instance]) => describe(aws, instance, protections.get(id) ?? [], groups));
  },
  listOwn: async (aws) =>
    (await instances.near(aws)).map((one) => ({ ...tagged(aws, one.InstanceId, one.Tags), state: stateOf(one) })),
  removeAll: terminate,
  // AWS's own advice for one that is stuck in `shutting-down`.
  urge: terminate,
  async poll(aws, batch) {
    const found = await instances.where(aws, "instance-id", pluck(batch, "id"));
    return found.flatMap(({ InstanceId: id = "", State }) =>
      State?.Name === "terminated" ? [] : [{ id, status: State?.Name }],
    );
  },
  async unprotect({ ec2 }, { id, data }) {
    for (const { field } of data?.protections ?? []) {
      await ec2.send(api.ModifyInstanceAttributeCommand, { InstanceId: id, [field]: { Value: false } });
    }
  },
  async spare(aws, { id, tags, data }, survivors) {
    const { ec2 } = aws;
    // The cascade is all that makes an untagged one the cluster's, and a later run must still find it.
    await markAsOwned(aws, survivors, tags);
    const survives = (part: string | undefined): boolean => survivors.some((survivor) => survivor.id === part);
    for (const { DeviceName, Ebs } of data?.instance.BlockDeviceMappings ?? []) {
      if (!survives(Ebs?.VolumeId)) continue;
      const BlockDeviceMappings = [{ DeviceName, Ebs: { VolumeId: Ebs?.VolumeId, DeleteOnTermination: false } }];
      await ec2.send(api.ModifyInstanceAttributeCommand, { InstanceId: id, BlockDeviceMappings });
    }
    for (const { NetworkInterfaceId, Attachment } of data?.instance.NetworkInterfaces ?? []) {
      if (!survives(NetworkInterfaceId)) continue;
      const change = { AttachmentId: Attachment?.AttachmentId, DeleteOnTermination: false };
      await ec2.send(api.ModifyNetworkInterfaceAttributeCommand, { NetworkInterfaceId, Attachment: change });
    }
  },
};
