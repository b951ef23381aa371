import type { ResourceRecordSet } from "@aws-sdk/client-route-53";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Aws } from "../context.js";
import { recordsOf } from "./contents.js";
import { type Zone, zones } from "./zones.js";

export interface FullZone extends Zone {
  readonly records: readonly ResourceRecordSet[];
}

/** The zones that carry the cluster's mark, with their records. */
export const ownZones = perDiscovery(async (aws: Aws): Promise<FullZone[]> => {
  const marked = (await zones(aws)).filter(({ Tags }) => aws.subject.marks(Tags));
  return Promise.all(marked.map(async (zone) => ({ ...zone, records: await recordsOf(aws, zone) })));
});
