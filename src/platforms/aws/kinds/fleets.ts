/** EC2 Fleets and Spot Fleets. One that is live replaces its machines, so it goes first, and leaves them to their kind. */
import * as api from "@aws-sdk/client-ec2";
import { checkItems } from "../client/errors.js";
import { lastPart } from "../client/partitions.js";
import { type Aws, type AwsKind, inBatches, pluck, refs, type TagList, tagged, tagsOf } from "../context.js";
import { instances } from "../listings/ec2.js";
import { foreignMachines, ownInstances } from "../listings/machines.js";
import { ifAllowed } from "../listings/reads.js";
import { confirmed, entriesOfType } from "../listings/tag-index.js";

const BATCH = 100;
const MAY_USE = ["ec2:instance", "ec2:launch-template"];
const LIVE = ["submitted", "active", "modifying"];

interface Fleet {
  readonly id: string | undefined;
  readonly Tags: TagList | undefined;
  readonly createdAt: Date | undefined;
}

/** Karpenter makes only instant fleets. One is spent once its call returns, and AWS drops the record by itself. */
const isKarpenters = (list: TagList = []): boolean => list.some(({ Key }) => Key?.startsWith("karpenter."));

/** `key` is the tag with which AWS names the fleet on its instances. `read` gives the live ones among some IDs. */
function listing(type: string, key: string, read: (aws: Aws, ids: string[]) => Promise<Fleet[]>): AwsKind["list"] {
  return async (aws) => {
    const [indexed, machines] = await Promise.all([entriesOfType(aws, type), ownInstances(aws)]);
    const present = await confirmed(
      aws,
      indexed.filter(({ Tags }) => !isKarpenters(Tags)),
    );
    const hinted = new Set(present.filter(({ Tags }) => !isKarpenters(Tags)).map(({ arn }) => lastPart(arn)));
    const origins = new Set(machines.flatMap(({ Tags }) => (isKarpenters(Tags) ? [] : (tagsOf(Tags)[key] ?? []))));
    const describe = (ids: Iterable<string>): Promise<Fleet[]> =>
      inBatches([...ids], BATCH, (batch) => read(aws, batch));
    const [marked, others = []] = await Promise.all([
      describe(hinted),
      ifAllowed(aws, "the fleets that launched the machines", describe([...origins].filter((id) => !hinted.has(id)))),
    ]);
    const members = await instances.where(aws, `tag:${key}`, pluck(marked, "id"));
    return Promise.all(
      [...marked, ...others].map(async ({ id, Tags, createdAt }) => {
        // A fleet does not pass its tags on, and once it is gone nothing would link such a machine to the cluster.
        const ids = members.filter((member) => tagsOf(member.Tags)[key] === id).map(({ InstanceId }) => InstanceId);
        const launched = machines.filter((machine) => tagsOf(machine.Tags)[key] === id);
        return {
          ...tagged(aws, id, Tags),
          createdAt,
          uses: launched.flatMap((one) => refs("ec2:instance", one.InstanceId)),
          neededBy: await foreignMachines(aws, ids),
        };
      }),
    );
  };
}

export const fleetKind: AwsKind = {
  name: "ec2:fleet",
  category: "machines",
  idPrefix: "fleet-",
  permissions: { list: ["ec2:DescribeFleets"], delete: ["ec2:DeleteFleets"] },
  mayUse: MAY_USE,
  list: listing("ec2:fleet", "aws:ec2:fleet-id", async ({ ec2 }, FleetIds) =>
    (await ec2.all(api.DescribeFleetsCommand, { FleetIds }, (page) => page.Fleets))
      .filter(({ Type, FleetState = "" }) => Type !== "instant" && LIVE.includes(FleetState))
      .map(({ FleetId, Tags, CreateTime }) => ({ id: FleetId, Tags, createdAt: CreateTime })),
  ),
  async remove({ ec2 }, { id }) {
    const reply = await ec2.send(api.DeleteFleetsCommand, { FleetIds: [id], TerminateInstances: false });
    checkItems("ec2:DeleteFleets", reply.UnsuccessfulFleetDeletions);
  },
};

export const spotFleetKind: AwsKind = {
  name: "ec2:spot-fleet",
  category: "machines",
  idPrefix: "sfr-",
  permissions: { list: ["ec2:DescribeSpotFleetRequests"], delete: ["ec2:CancelSpotFleetRequests"] },
  mayUse: MAY_USE,
  list: listing("ec2:spot-fleet-request", "aws:ec2spot:fleet-request-id", async ({ ec2 }, SpotFleetRequestIds) =>
    (
      await ec2.all(
        api.DescribeSpotFleetRequestsCommand,
        { SpotFleetRequestIds },
        (page) => page.SpotFleetRequestConfigs,
      )
    )
      .filter(({ SpotFleetRequestState = "" }) => LIVE.includes(SpotFleetRequestState))
      .map(({ SpotFleetRequestId, Tags, CreateTime }) => ({ id: SpotFleetRequestId, Tags, createdAt: CreateTime })),
  ),
  async remove({ ec2 }, { id }) {
    const reply = await ec2.send(api.CancelSpotFleetRequestsCommand, {
      SpotFleetRequestIds: [id],
      TerminateInstances: false,
    });
    checkItems("ec2:CancelSpotFleetRequests", reply.UnsuccessfulFleetRequests);
  },
};
