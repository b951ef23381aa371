import { DeleteHostedZoneCommand } from "@aws-sdk/client-route-53";
import { unless } from "../../../engine/errors.js";
import type { Ref } from "../../../engine/model.js";
import { balancers } from "../balancers.js";
import { type Aws, type AwsKind, tagged } from "../context.js";
import { plain } from "../dns/names.js";
import { type FullZone, ownZones } from "../dns/own-zones.js";
import { deleteRecords, isBuiltIn, listRecords, targetsOf } from "../dns/record-sets.js";
import { type Zone, zones } from "../dns/zones.js";

/** A public zone is how the world reaches whatever its records lead to. */
async function foreignUsers(aws: Aws, zone: FullZone | undefined): Promise<Ref[]> {
  if (!zone || zone.isPrivate) return [];
  const targets = new Set(zone.records.flatMap(targetsOf));
  const reached = (await balancers(aws)).filter(({ dnsName }) => targets.has(plain(dnsName)));
  return reached.filter(({ Tags }) => !aws.subject.marks(Tags)).map(({ ref }) => ref);
}

/** An owned zone goes with all its records. */
export const hostedZoneKind: AwsKind<Zone> = {
  name: "route53:hosted-zone",
  async list(aws) {
    const [all, own] = await Promise.all([zones(aws), ownZones(aws)]);
    return Promise.all(
      all.map(async (zone) => ({
        ...tagged(aws, zone.id, zone.Tags),
        name: zone.name,
        neededBy: await foreignUsers(
          aws,
          own.find(({ id }) => id === zone.id),
        ),
        data: zone,
      })),
    );
  },
  async remove(_, { data: zone }) {
    if (!zone) return;
    const records = (await listRecords(zone)).filter((record) => !isBuiltIn(record, zone));
    await unless("gone", deleteRecords(zone, records));
    await zone.route53.send(DeleteHostedZoneCommand, { Id: zone.id });
  },
};
