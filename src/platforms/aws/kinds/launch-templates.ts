import { DeleteLaunchTemplateCommand, DescribeLaunchTemplatesCommand } from "@aws-sdk/client-ec2";
import { type Aws, listEach, pluck, type Ref, tagged, tagsOf } from "../context.js";
import { instances, source } from "../listings/ec2.js";
import { foreignMachines, GROUP_KEY } from "../listings/machines.js";
import { orFromIndex } from "../listings/tag-index.js";

const templates = source(DescribeLaunchTemplatesCommand, (page) => page.LaunchTemplates, { managed: true });

const TEMPLATE_KEY = "aws:ec2launchtemplate:id";

/** The foreign machines that a group or fleet would replace from each of the cluster's templates. */
async function dependants(aws: Aws): Promise<Map<string | undefined, Ref[]>> {
  const ids = pluck(await templates.marked(aws), "LaunchTemplateId");
  const launched = (await instances.where(aws, `tag:${TEMPLATE_KEY}`, ids)).map((one) => ({
    id: one.InstanceId,
    tags: tagsOf(one.Tags),
  }));
  const replaced = launched.filter(
    ({ tags }) => tags[GROUP_KEY] ?? tags["aws:ec2:fleet-id"] ?? tags["aws:ec2spot:fleet-request-id"],
  );
  const usersOf = (template: string | undefined): Promise<Ref[]> =>
    foreignMachines(
      aws,
      replaced.filter(({ tags }) => tags[TEMPLATE_KEY] === template).map(({ id }) => id),
    );
  return new Map(await Promise.all(ids.map(async (id) => [id, await usersOf(id)] as const)));
}

export const launchTemplateKind = orFromIndex({
  name: "ec2:launch-template",
  category: "machines",
  idPrefix: "lt-",
  permissions: { list: ["ec2:DescribeLaunchTemplates"], delete: ["ec2:DeleteLaunchTemplate"] },
  async list(aws) {
    const [found, users] = await listEach(aws, templates.tagged, dependants);
    return found.map(({ LaunchTemplateId, LaunchTemplateName, Tags, CreateTime }) => ({
      ...tagged(aws, LaunchTemplateId, Tags),
      name: LaunchTemplateName,
      createdAt: CreateTime,
      neededBy: users.get(LaunchTemplateId),
    }));
  },
  remove: ({ ec2 }, { id }) => ec2.send(DeleteLaunchTemplateCommand, { LaunchTemplateId: id }),
});
