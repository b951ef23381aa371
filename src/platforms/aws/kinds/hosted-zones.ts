import { DeleteHostedZoneCommand } from "@aws-sdk/client-route-53";
import { unless } from "../../../engine/errors.js";
import { type AwsKind, tagged } from "../context.js";
import { ownZones } from "../dns/own-zones.js";
import { deleteRecords, isBuiltIn, listRecords } from "../dns/record-sets.js";
import { usersOf } from "../dns/zone-users.js";
import { type Zone, zones } from "../dns/zones.js";
import { UNTAGGED } from "../hints.js";

/** An owned zone goes with all its records. */
export const hostedZoneKind: AwsKind<Zone> = {
  name: "route53:hosted-zone",
  async list(aws) {
    const [all, own] = await Promise.all([zones(aws), ownZones(aws)]);
    const users = new Map(await Promise.all(own.map(async (zone) => [zone.id, await usersOf(aws, zone)] as const)));
    return all.map((zone) => {
      const resource = tagged(aws, zone.id, zone.Tags);
      const isInstallers =
        resource.claims.length === 0 && zone.reference?.replace(/-\w{5}$/, "") === aws.subject.target?.infraID;
      const related = zone.reference && isInstallers ? { reason: UNTAGGED } : resource.related;
      const neededBy = users.get(zone.id);
      const vpc = neededBy?.find(({ kind }) => kind === "ec2:vpc");
      const obstacle =
        vpc &&
        `it also answers ${vpc.id}, in which the cluster has nothing; disassociate that VPC, or accept the zone with --keep`;
      return { ...resource, name: zone.name, related, neededBy, obstacle, data: zone };
    });
  },
  async remove(_, { data: zone }) {
    if (!zone) return;
    const records = (await listRecords(zone)).filter((record) => !isBuiltIn(record, zone));
    await unless("gone", deleteRecords(zone, records));
    await zone.route53.send(DeleteHostedZoneCommand, { Id: zone.id });
  },
};
