import { DescribeHostsCommand, ReleaseHostsCommand } from "@aws-sdk/client-ec2";
import { checkItems } from "../client/errors.js";
import { refs, tagged } from "../context.js";
import { source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const hosts = source((ec2, Filter) =>
  ec2.all(DescribeHostsCommand, { Filter }, (page) =>
    page.Hosts?.filter(({ State }) => !State?.startsWith("released")),
  ),
);

export const dedicatedHostKind = orFromIndex({
  name: "ec2:dedicated-host",
  idPrefix: "h-",
  permissions: { list: ["ec2:DescribeHosts"], delete: ["ec2:ReleaseHosts"] },
  list: async (aws) =>
    (await hosts.tagged(aws)).map(({ HostId, Tags, AllocationTime, Instances = [] }) => ({
      ...tagged(aws, HostId, Tags),
      createdAt: AllocationTime,
      usedBy: refs("ec2:instance", ...Instances.map(({ InstanceId }) => InstanceId)),
    })),
  async remove({ ec2 }, { id }) {
    checkItems("ec2:ReleaseHosts", (await ec2.send(ReleaseHostsCommand, { HostIds: [id] })).Unsuccessful);
  },
});
