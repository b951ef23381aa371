import {
  DescribeInstanceAttributeCommand,
  type Instance,
  ModifyInstanceAttributeCommand,
  ModifyNetworkInterfaceAttributeCommand,
  TerminateInstancesCommand,
} from "@aws-sdk/client-ec2";
import { unless } from "../../../engine/errors.js";
import type { Ref, Resource } from "../../../engine/model.js";
import { lastPart } from "../sdk/partitions.js";
import { type Aws, type AwsKind, gather, refs, tagged } from "../context.js";
import { instances } from "../ec2-sources.js";
import { markAsOwned } from "../ec2-tags.js";

/** Stop protection refuses termination too. */
const PROTECTIONS = [
  { Attribute: "disableApiTermination", field: "DisableApiTermination", label: "termination protection" },
  { Attribute: "disableApiStop", field: "DisableApiStop", label: "stop protection" },
] as const;

type Protection = (typeof PROTECTIONS)[number];

interface Data {
  readonly instance: Instance;
  readonly protections: readonly Protection[];
}

function protectionsOf({ ec2 }: Aws, InstanceId: string): Promise<Protection[]> {
  return gather(PROTECTIONS, async (protection) => {
    const { Attribute, field } = protection;
    const reply = await unless("gone", ec2.send(DescribeInstanceAttributeCommand, { InstanceId, Attribute }));
    return reply?.[field]?.Value ? [protection] : [];
  });
}

function attached(instance: Instance, cascading: boolean): Ref[] {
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

async function describe(aws: Aws, instance: Instance): Promise<Resource<Data>> {
  const resource = tagged(aws, instance.InstanceId, instance.Tags);
  const state = instance.State?.Name;
  if (state === "terminated") return { ...resource, state: "gone" };
  const scaler = resource.tags?.["aws:autoscaling:groupName"];
  const leaving = state === "shutting-down";
  const protections = !leaving && aws.subject.marks(instance.Tags) ? await protectionsOf(aws, resource.id) : [];
  return {
    ...resource,
    state: leaving ? "deleting" : undefined,
    running: state === "running" || state === "pending",
    createdAt: instance.LaunchTime,
    protection: protections.map(({ label }) => label).join(" and ") || undefined,
    obstacle: scaler && `Auto Scaling group ${scaler} would replace it; delete that group, then run again`,
    takes: attached(instance, true),
    uses: [
      ...attached(instance, false),
      ...refs("ec2:subnet", instance.SubnetId),
      ...refs("ec2:security-group", ...(instance.SecurityGroups ?? []).map((group) => group.GroupId)),
      ...refs("iam:instance-profile", lastPart(instance.IamInstanceProfile?.Arn)),
      ...refs("ec2:placement-group", instance.Placement?.GroupId),
      ...refs("ec2:dedicated-host", instance.Placement?.HostId),
    ],
    data: { instance, protections },
  };
}

/** An instance keeps its volumes and interfaces until it is `terminated`, and stays listed for an hour after. */
export const instanceKind: AwsKind<Data> = {
  name: "ec2:instance",
  role: "machine",
  async list(aws) {
    const distinct = new Map((await instances.near(aws)).map((instance) => [instance.InstanceId, instance]));
    return Promise.all([...distinct.values()].map((instance) => describe(aws, instance)));
  },
  removeAll: ({ ec2 }, batch) => ec2.send(TerminateInstancesCommand, { InstanceIds: batch.map(({ id }) => id) }),
  async poll(aws, batch) {
    const found = await instances.where(
      aws,
      "instance-id",
      batch.map(({ id }) => id),
    );
    return found.flatMap(({ InstanceId: id = "", State }) =>
      State?.Name === "terminated" ? [] : [{ id, status: State?.Name }],
    );
  },
  async unprotect({ ec2 }, { id, data }) {
    for (const { field } of data?.protections ?? []) {
      await ec2.send(ModifyInstanceAttributeCommand, { InstanceId: id, [field]: { Value: false } });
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
      await ec2.send(ModifyInstanceAttributeCommand, { InstanceId: id, BlockDeviceMappings });
    }
    for (const { NetworkInterfaceId, Attachment } of data?.instance.NetworkInterfaces ?? []) {
      if (!survives(NetworkInterfaceId)) continue;
      const change = { AttachmentId: Attachment?.AttachmentId, DeleteOnTermination: false };
      await ec2.send(ModifyNetworkInterfaceAttributeCommand, { NetworkInterfaceId, Attachment: change });
    }
  },
};
