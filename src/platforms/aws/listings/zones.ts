/** The hosted zones that may matter to a cluster, in its own account and in that of `hostedZoneRole`. */
import * as api from "@aws-sdk/client-route-53";
import { unless } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";
import type { Account } from "../client/account.js";
import { lastPart } from "../client/partitions.js";
import type { Service } from "../client/service.js";
import { sharedItems, sharedListing } from "../client/shared-listing.js";
import { type Aws, arnOf, chunks, gather, ifListed, perDiscovery, pluck, type TagList } from "../context.js";
import { isWithin, plain } from "./dns-names.js";
import { type Indexed, ownIndex, searchIndex } from "./tag-index.js";

const TAG_BATCH = 10;
const RECENT_MS = 10 * 60_000;
const MOST_RECENT_CALLS = 20;

export interface Zone {
  readonly id: string;
  readonly name: string;
  readonly isPrivate: boolean;
  /** What its creator called the request. */
  readonly reference: string | undefined;
  /** How many records it has. */
  readonly size: number;
  /** The service that reaches it. */
  readonly route53: Service;
  /** Read only where something suggests that it may be the cluster's. */
  readonly Tags?: TagList;
}

const listZones = sharedItems("global", ({ route53 }) =>
  route53.all(api.ListHostedZonesCommand, {}, (page) => page.HostedZones),
);

type ZoneTags = readonly [id: string | undefined, tags: TagList];
const ResourceType = "hostedzone";

/** Undefined if one of the zones has gone, and with the installer's permissions, which allow only single reads. */
async function readTogether(route53: Service, ResourceIds: string[]): Promise<ZoneTags[] | undefined> {
  const reading = route53.send(api.ListTagsForResourcesCommand, { ResourceType, ResourceIds });
  const batch = await unless(["gone", "denied"], reading);
  return batch && (batch.ResourceTagSets ?? []).map(({ ResourceId, Tags = [] }) => [lastPart(ResourceId), Tags]);
}

const readSingly = (route53: Service, ids: string[]): Promise<ZoneTags[]> =>
  gather(ids, async (ResourceId) => {
    const reply = await unless("gone", route53.send(api.ListTagsForResourceCommand, { ResourceType, ResourceId }));
    return reply ? [[ResourceId, reply.ResourceTagSet?.Tags ?? []] as const] : [];
  });

async function tagsOfZones(route53: Service, ids: readonly string[]): Promise<Map<string | undefined, TagList>> {
  const read = async (batch: string[]): Promise<ZoneTags[]> =>
    (await readTogether(route53, batch)) ?? readSingly(route53, batch);
  return new Map(await gather(chunks(ids, TAG_BATCH), read));
}

/** What each viewpoint has lately read. */
const recent = new Map<string, Map<string | undefined, TagList>>();

const readRecent = sharedListing("global", async ({ viewpoint, route53 }, _, asked) => {
  const known = remember(recent, viewpoint, () => {
    setTimeout(() => recent.delete(viewpoint), RECENT_MS).unref();
    return new Map();
  });
  const unread = [...asked].filter((id) => !known.has(id));
  let calls = 0;
  for (const batch of chunks(unread, TAG_BATCH)) {
    if (calls >= MOST_RECENT_CALLS) break;
    const together = await readTogether(route53, batch);
    calls += together ? 1 : 1 + batch.length;
    for (const [id, tags] of together ?? (await readSingly(route53, batch))) known.set(id, tags);
  }
  return known;
});

/**
 * The tags of as many of these zones as a budget allows, which another run may have read some minutes ago. So they
 * serve to choose where to look for what is only named, and never as evidence.
 */
export async function recentTags(aws: Aws, ids: string[]): Promise<ReadonlyMap<string | undefined, TagList>> {
  return ids.length > 0 ? readRecent(aws, "", ids) : new Map();
}

/** Whether a zone's name is, or could be a parent of, the cluster's domain. */
function isNamedFor({ ownership, domains }: Aws, name: string): boolean {
  const { clusterName, infraID } = ownership.target ?? {};
  const stem = (clusterName ?? infraID?.replace(/-[a-z0-9]{5}$/, ""))?.toLowerCase().replaceAll(".", "-");
  if (!stem || name.replaceAll(".", "-").startsWith(stem)) return true;
  return [...domains].some((domain) => isWithin(domain, name));
}

async function zonesOf(aws: Aws, account: Account, search: Promise<Indexed[]>): Promise<Zone[]> {
  const [listed, indexed] = await Promise.all([listZones(account), ifListed(search)]);
  const { route53 } = account;
  const all = listed.map(({ Id, Name, Config, CallerReference: reference, ResourceRecordSetCount: size = 0 }) => ({
    id: lastPart(Id),
    name: plain(Name),
    isPrivate: Boolean(Config?.PrivateZone),
    reference,
    size,
    route53,
  }));
  const hinted = indexed?.filter(({ service }) => service === "route53").map(({ arn }) => lastPart(arn));
  const likely = all.filter(({ id, name }) => !hinted || hinted.includes(id) || isNamedFor(aws, name));
  const tags = await tagsOfZones(route53, pluck(likely, "id"));
  return all.map((zone) => ({ ...zone, Tags: tags.get(zone.id) }));
}

async function zonesBehindRole(aws: Aws): Promise<Zone[]> {
  const account = await aws.zoneAccount?.();
  if (!account) return [];
  const found = await zonesOf(aws, account, searchIndex(account.globalTagging, aws.ownership));
  return found.filter(({ isPrivate }) => isPrivate);
}

/** A zone that both identities see is reached through the role, which was given for that purpose. */
export const zones = perDiscovery(async (aws): Promise<Zone[]> => {
  const found = await Promise.all([zonesOf(aws, aws, ownIndex(aws)), zonesBehindRole(aws)]);
  return [...new Map(found.flat().map((zone) => [zone.id, zone])).values()];
});

export const zoneArn = (aws: Aws, { id }: Pick<Zone, "id">): string =>
  arnOf(aws, "route53", `hostedzone/${id}`, { region: "", account: "" });
