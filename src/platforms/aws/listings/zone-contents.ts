import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { unless } from "../../../engine/errors.js";
import { sharedListing } from "../client/shared-listing.js";
import { type Aws, perDiscovery, perItem } from "../context.js";
import { isWithin, plain } from "./dns-names.js";
import { listRecords } from "./record-sets.js";
import { type Zone, zones } from "./zones.js";

const PAGE = 300;

/** How many calls it takes to read a zone. */
export const pageCount = ({ size }: Zone): number => Math.max(1, Math.ceil(size / PAGE));

/** Many clusters have one parent zone. */
const shared = sharedListing("global", ({ route53 }, id) => listRecords({ id, route53 }));

const whole = perItem(
  ({ id }: Zone) => id,
  (aws, zone) => unless("gone", zone.route53 === aws.route53 ? shared(aws, zone.id) : listRecords(zone)),
);

/** A zone's records, or those within `domain`. A whole zone is read once in a discovery, and a small one always whole. */
export async function recordsOf(aws: Aws, zone: Zone, domain?: string): Promise<ResourceRecordSet[]> {
  const records = await (domain && pageCount(zone) > 1 ? unless("gone", listRecords(zone, domain)) : whole(aws, zone));
  return records?.filter(({ Name }) => !domain || isWithin(plain(Name), domain)) ?? [];
}

export const recordId = ({ Name, Type, SetIdentifier }: ResourceRecordSet, zone: Zone): string =>
  [zone.id, plain(Name), Type, SetIdentifier].filter(Boolean).join("/");

export const recordName = ({ Name, Type }: ResourceRecordSet): string => `${plain(Name)} ${Type}`;

export interface FullZone extends Zone {
  readonly records: readonly ResourceRecordSet[];
}

/** The zones that carry the cluster's mark, with their records. */
export const ownZones = perDiscovery(async (aws): Promise<FullZone[]> => {
  const marked = (await zones(aws)).filter(({ Tags }) => aws.ownership.marks(Tags));
  return Promise.all(marked.map(async (zone) => ({ ...zone, records: await recordsOf(aws, zone) })));
});
