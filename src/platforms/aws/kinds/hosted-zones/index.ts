import { ChangeTagsForResourceCommand, DeleteHostedZoneCommand } from "@aws-sdk/client-route-53";
import { unless } from "../../../../engine/errors.js";
import { type AwsKind, hasAny, listEach, oneOf, tagged } from "../../context.js";
import { deleteRecords, isBuiltIn, listRecords } from "../../listings/record-sets.js";
import { ownZones } from "../../listings/zone-contents.js";
import { type Zone, zoneArn, zones } from "../../listings/zones.js";
import { UNTAGGED } from "../../ownership/hints.js";
import { usersOf } from "./users.js";

const ownRecords = async (zone: Zone): ReturnType<typeof listRecords> =>
  (await listRecords(zone)).filter((record) => !isBuiltIn(record, zone));

/** An owned zone goes with all its records. */
export const hostedZoneKind: AwsKind<Zone> = {
  name: "route53:hosted-zone",
  category: "dns",
  indexTypes: ["route53:hostedzone"],
  reach: "global",
  permissions: {
    list: [
      "route53:GetHostedZone",
      "route53:ListHostedZones",
      "route53:ListResourceRecordSets",
      "route53:ListTagsForResource",
      "route53:ListTagsForResources",
    ],
    delete: ["route53:ChangeResourceRecordSets", "route53:DeleteHostedZone"],
    tag: ["route53:ChangeTagsForResource"],
    when: async ({ data: zone }) => ({
      "route53:ChangeResourceRecordSets": zone && (await hasAny(ownRecords(zone))),
    }),
    arn: (zone, aws) => zoneArn(aws, zone),
  },
  async list(aws) {
    const [all, own] = await listEach(aws, zones, ownZones);
    const users = new Map(await Promise.all(own.map(async (zone) => [zone.id, await usersOf(aws, zone)] as const)));
    return all.map((zone) => {
      const resource = tagged(aws, zone.id, zone.Tags);
      const isInstallers =
        resource.claims.length === 0 && zone.reference?.replace(/-\w{5}$/, "") === aws.ownership.target?.infraID;
      const related = zone.reference && isInstallers ? { reason: UNTAGGED } : resource.related;
      const neededBy = users.get(zone.id);
      const vpc = neededBy?.find(({ kind }) => kind === "ec2:vpc");
      const obstacle =
        vpc &&
        `it also answers ${vpc.id}, in which the cluster has nothing; disassociate that VPC, or accept the zone with ${aws.runtime.optionName("keep")}`;
      return { ...resource, name: zone.name, related, neededBy, obstacle, usage: oneOf(), data: zone };
    });
  },
  addTag: async (_, { id: ResourceId, data: zone }, Key, Value) =>
    zone?.route53.send(ChangeTagsForResourceCommand, {
      ResourceType: "hostedzone",
      ResourceId,
      AddTags: [{ Key, Value }],
    }),
  async remove(_, { data: zone }) {
    if (!zone) return;
    await unless("gone", deleteRecords(zone, await ownRecords(zone)));
    await zone.route53.send(DeleteHostedZoneCommand, { Id: zone.id });
  },
};
