import { CancelSpotInstanceRequestsCommand, DescribeSpotInstanceRequestsCommand } from "@aws-sdk/client-ec2";
import { lastPart } from "../client/partitions.js";
import { partOf, pluck, refs, tagged } from "../context.js";
import { source } from "../listings/ec2.js";
import { ownInstances } from "../listings/machines.js";
import { entriesOfType, orFromIndex } from "../listings/tag-index.js";

const TYPE = "ec2:spot-instances-request";
/** One that has ended stays listed for hours. */
const LIVE = ["open", "active", "disabled"];

const requests = source(DescribeSpotInstanceRequestsCommand, (page) =>
  page.SpotInstanceRequests?.filter(({ State = "" }) => LIVE.includes(State)),
);

/** A persistent request replaces its instance, so it goes first. Cancelling it may end an instance that must stay. */
export const spotRequestKind = orFromIndex({
  name: "ec2:spot-request",
  category: "machines",
  idPrefix: "sir-",
  indexTypes: [TYPE],
  permissions: { list: ["ec2:DescribeSpotInstanceRequests"], delete: ["ec2:CancelSpotInstanceRequests"] },
  async list(aws) {
    const [indexed, machines] = await Promise.all([entriesOfType(aws, TYPE), ownInstances(aws)]);
    const ids = [...indexed.map(({ arn }) => lastPart(arn)), ...pluck(machines, "SpotInstanceRequestId")];
    const found = await requests.where(aws, "spot-instance-request-id", ids);
    return found.map(({ SpotInstanceRequestId, Tags, InstanceId, CreateTime }) => {
      const machine = refs("ec2:instance", InstanceId);
      const resource = tagged(aws, SpotInstanceRequestId, Tags, partOf(machine, "launched"));
      return { ...resource, createdAt: CreateTime, uses: machine, neededBy: machine };
    });
  },
  remove: ({ ec2 }, { id }) => ec2.send(CancelSpotInstanceRequestsCommand, { SpotInstanceRequestIds: [id] }),
});
