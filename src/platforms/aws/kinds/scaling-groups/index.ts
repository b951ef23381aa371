import * as api from "@aws-sdk/client-auto-scaling";
import { CloudError, orElse } from "../../../../engine/errors.js";
import { pluck } from "../../../../engine/lists.js";
import type { Ref } from "../../../../engine/model.js";
import { type Aws, type AwsKind, listEach, partOf, RELEASE_MS, refs, tagged, tagsOf, tiedTo } from "../../context.js";
import { instances } from "../../listings/ec2.js";
import { GROUP_KEY, groupMembers, isLive, ownScalingGroups, scalingGroups } from "../../listings/machines.js";
import { idleGroupsNeed, inputsOf } from "./launch-inputs.js";

const name = "autoscaling:group";

async function machinesByGroup(aws: Aws): Promise<(group: string | undefined) => Ref[]> {
  const members = (await groupMembers(aws)).filter(isLive);
  return (group) =>
    members
      .filter(({ Tags }) => tagsOf(Tags)[GROUP_KEY] === group)
      .flatMap(({ InstanceId }) => refs("ec2:instance", InstanceId));
}

function describe({ autoscaling }: Aws, AutoScalingGroupNames: string[]): Promise<api.AutoScalingGroup[]> {
  const input = { AutoScalingGroupNames, MaxRecords: 100 };
  return autoscaling.all(api.DescribeAutoScalingGroupsCommand, input, (page) => page.AutoScalingGroups);
}

/** Auto Scaling has one code for every fault in a request, a group that is gone among them. */
const onGroup = (call: Promise<unknown>): Promise<unknown> =>
  orElse(call, (error) => {
    const isGone = error.code === "ValidationError" && /not found/i.test(error.message);
    throw isGone ? new CloudError("gone", error.message, error.code) : error;
  });

const groupNamed = async (aws: Aws, id: string | undefined): Promise<api.AutoScalingGroup | undefined> =>
  (await scalingGroups(aws)).find((group) => group.AutoScalingGroupName === id);

/** A group goes after its machines, and never by force, which would end them whatever protects them. */
export const scalingGroupKind: AwsKind = {
  name,
  category: "machines",
  indexTypes: ["autoscaling:autoScalingGroup"],
  permissions: {
    list: ["autoscaling:DescribeAutoScalingGroups", "ec2:DescribeLaunchTemplateVersions"],
    delete: ["autoscaling:DeleteAutoScalingGroup", "autoscaling:DeleteWarmPool", "autoscaling:UpdateAutoScalingGroup"],
    async when({ id, protection }, _, aws) {
      const group = await groupNamed(aws, id);
      return {
        "autoscaling:DeleteWarmPool": group?.WarmPoolConfiguration !== undefined,
        "autoscaling:UpdateAutoScalingGroup": Boolean(protection ?? group?.DesiredCapacity),
      };
    },
    arn: async ({ id }, aws) => (await groupNamed(aws, id))?.AutoScalingGroupARN,
  },
  mayUse: ["ec2:instance", "ec2:launch-template", "ec2:subnet", "elb:load-balancer", "elbv2:target-group"],
  // It notices that a machine has ended only at its next health check, and then runs its lifecycle hooks.
  patienceMs: RELEASE_MS,
  async list(aws) {
    const [found, machinesOf, idle] = await listEach(aws, scalingGroups, machinesByGroup, idleGroupsNeed);
    return found.map((group) => {
      const { AutoScalingGroupName: id, Tags, Status, CreatedTime, DeletionProtection } = group;
      const edges = aws.ownership.marks(Tags)
        ? { uses: inputsOf(group), usedBy: machinesOf(id), needs: machinesOf(id) }
        : { needs: [...inputsOf(group), ...(idle.get(id) ?? [])] };
      return {
        ...tagged(aws, id, Tags),
        ...edges,
        createdAt: CreatedTime,
        state: Status?.startsWith("Delete") ? "deleting" : undefined,
        protection: DeletionProtection === "prevent-all-deletion" ? "deletion protection" : undefined,
      };
    });
  },
  async remove(aws, { id: AutoScalingGroupName }) {
    const { autoscaling } = aws;
    const [group] = await describe(aws, [AutoScalingGroupName]);
    if (!group) return;
    // Emptying the group would end a machine that has joined since the discovery, whose protection nobody has read.
    const newcomer = (await instances.where(aws, `tag:${GROUP_KEY}`, [AutoScalingGroupName])).find(isLive);
    if (newcomer) throw new CloudError("inUse", `it still has the instance ${newcomer.InstanceId}`);
    if (group.WarmPoolConfiguration)
      await onGroup(autoscaling.send(api.DeleteWarmPoolCommand, { AutoScalingGroupName }));
    if (group.DesiredCapacity) {
      await onGroup(
        autoscaling.send(api.UpdateAutoScalingGroupCommand, { AutoScalingGroupName, MinSize: 0, DesiredCapacity: 0 }),
      );
    }
    await onGroup(autoscaling.send(api.DeleteAutoScalingGroupCommand, { AutoScalingGroupName }));
  },
  async poll(aws, batch) {
    const ids = new Set(pluck(batch, "id"));
    // A new context makes it a new listing.
    const found = (await scalingGroups({ ...aws })).filter((group) => ids.has(group.AutoScalingGroupName ?? ""));
    return found.map(({ AutoScalingGroupName: id = "", Status: status }) => ({ id, status }));
  },
  unprotect: ({ autoscaling }, { id }) =>
    onGroup(
      autoscaling.send(api.UpdateAutoScalingGroupCommand, { AutoScalingGroupName: id, DeletionProtection: "none" }),
    ),
};

/** A group's launching of machines, which is suspended before they stop. It must go on letting go of those that end. */
export const launchProcessKind: AwsKind<string> = {
  name: "autoscaling:launch-process",
  category: "machines",
  permissions: {
    delete: ["autoscaling:SuspendProcesses"],
    arn: async ({ data }, aws) => (await groupNamed(aws, data))?.AutoScalingGroupARN,
  },
  async list(aws) {
    const [found, machinesOf] = await listEach(aws, ownScalingGroups, machinesByGroup);
    return found
      .filter(
        ({ Status, SuspendedProcesses }) => !Status && !SuspendedProcesses?.some((one) => one.ProcessName === "Launch"),
      )
      .map(({ AutoScalingGroupName: group }) => ({
        id: `${group}/Launch`,
        claims: partOf(refs(name, group)),
        uses: [...refs(name, group), ...machinesOf(group)],
        data: group,
      }));
  },
  remove: ({ autoscaling }, { data }) =>
    onGroup(
      autoscaling.send(api.SuspendProcessesCommand, { AutoScalingGroupName: data, ScalingProcesses: ["Launch"] }),
    ),
};

/** It takes no tags, so it is only ever named. */
export const launchConfigurationKind: AwsKind = {
  name: "autoscaling:launch-configuration",
  category: "machines",
  list: async (aws) =>
    (await ownScalingGroups(aws)).flatMap(({ AutoScalingGroupName: group, LaunchConfigurationName: id }) =>
      id ? [tiedTo({ id, claims: [] }, refs(name, group), `the cluster's group ${group} launched from it`)] : [],
    ),
};
