import { DeleteLaunchTemplateCommand, DescribeLaunchTemplatesCommand } from "@aws-sdk/client-ec2";
import { tagged } from "../context.js";
import { source } from "../ec2-sources.js";
import { withManaged } from "../managed.js";
import { orFromIndex } from "../tag-index.js";

const name = "ec2:launch-template";

const templates = source((ec2, Filters) =>
  withManaged(ec2, (managed) =>
    ec2.all(DescribeLaunchTemplatesCommand, { Filters, ...managed }, (page) => page.LaunchTemplates),
  ),
);

export const launchTemplateKind = orFromIndex(name, {
  name,
  list: async (aws) =>
    (await templates.tagged(aws)).map(({ LaunchTemplateId, LaunchTemplateName, Tags, CreateTime }) => ({
      ...tagged(aws, LaunchTemplateId, Tags),
      name: LaunchTemplateName,
      createdAt: CreateTime,
    })),
  remove: ({ ec2 }, { id }) => ec2.send(DeleteLaunchTemplateCommand, { LaunchTemplateId: id }),
});
