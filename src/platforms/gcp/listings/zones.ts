/** Managed zones, and their records. */
import { perDiscovery, perKey } from "../../../engine/discovery.js";
import type { Tags } from "../../../engine/model.js";
import { dateAt, textAt, textsAt } from "../../shared/json.js";
import { type Json, noneIfGone } from "../client/api.js";
import { pathOf } from "../client/operations.js";
import type { Context } from "../context.js";
import { labelsOf } from "../ownership/labels.js";
import { projectsOf } from "./compute.js";

export interface Zone {
  readonly project: string;
  readonly id: string;
  readonly name: string;
  readonly path: string;
  /** With no final dot. */
  readonly domain: string;
  readonly description: string;
  readonly labels: Tags;
  /** None if it is public. */
  readonly networks?: readonly string[];
  readonly createdAt?: Date;
}

export interface DnsRecord {
  /** With no final dot. */
  readonly name: string;
  readonly type: string;
  readonly targets: readonly string[];
  /** A change must repeat it exactly. */
  readonly body: Json;
}

const plain = (name = ""): string => name.toLowerCase().replace(/\.$/, "");

export const zonesOf = perDiscovery(async (context: Context): Promise<Zone[]> => {
  const projects = new Set([...(await projectsOf(context)), context.target?.privateZoneProjectID ?? []].flat());
  const inProject = (project: string): Promise<Zone[]> =>
    context.api.list(
      { id: "dns.managedZones.list", path: `projects/${project}/managedZones` },
      "managedZones",
      (body) => {
        const name = textAt(body, "name") ?? "";
        return {
          project,
          id: project === context.project ? name : `${project}/${name}`,
          name,
          path: `projects/${project}/managedZones/${encodeURIComponent(name)}`,
          domain: plain(textAt(body, "dnsName")),
          description: textAt(body, "description") ?? "",
          labels: labelsOf(body),
          networks:
            body.visibility === "private"
              ? textsAt(body, "privateVisibilityConfig.networks.networkUrl").map(pathOf)
              : undefined,
          createdAt: dateAt(body, "creationTime"),
        };
      },
    );
  return (await Promise.all([...projects].map(inProject))).flat();
});

export function readRecords({ api }: Context, { path }: Zone): Promise<DnsRecord[]> {
  const read = (body: Json): DnsRecord => ({
    name: plain(textAt(body, "name")),
    type: textAt(body, "type") ?? "",
    targets: textsAt(body, "rrdatas"),
    body,
  });
  return noneIfGone(api.list({ id: "dns.resourceRecordSets.list", path: `${path}/rrsets` }, "rrsets", read));
}

export const recordsOf = perKey(readRecords);
