import { DescribeHostsCommand, ReleaseHostsCommand } from "@aws-sdk/client-ec2";
import { checkItems } from "../client/errors.js";
import { oneOf, pluck, refs, tagged } from "../context.js";
import { notIn, source } from "../listings/ec2.js";
import { orFromIndex } from "../listings/tag-index.js";

const hosts = source(DescribeHostsCommand, (page) => notIn(page.Hosts, "released", "released-permanent-failure"), {
  parameter: "Filter",
});

export const dedicatedHostKind = orFromIndex({
  name: "ec2:dedicated-host",
  category: "machines",
  idPrefix: "h-",
  permissions: { list: ["ec2:DescribeHosts"], delete: ["ec2:ReleaseHosts"] },
  list: async (aws) =>
    (await hosts.tagged(aws)).map(({ HostId, Tags, AllocationTime, HostProperties, Instances = [] }) => ({
      ...tagged(aws, HostId, Tags),
      usage: oneOf(HostProperties?.InstanceFamily ?? HostProperties?.InstanceType),
      createdAt: AllocationTime,
      usedBy: refs("ec2:instance", ...pluck(Instances, "InstanceId")),
    })),
  async remove({ ec2 }, { id }) {
    checkItems("ec2:ReleaseHosts", (await ec2.send(ReleaseHostsCommand, { HostIds: [id] })).Unsuccessful);
  },
});
