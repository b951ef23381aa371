/** The address records of the public zones that the cluster may have written to. */
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, unless } from "../../../engine/errors.js";
import type { Tags } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone } from "../../shared/listing.js";
import type { Addressed, Context } from "../context.js";
import { isGenerated } from "../ownership/names.js";
import { at, textAt, textsAt } from "../../shared/json.js";
import { BODY, type Body, TAGS } from "./body.js";
import { homesOf } from "./groups.js";
import { itemsOf } from "./items.js";
import { groupPathOf, lastOf, parentOf, partsOf } from "./paths.js";
import { requireRead } from "./rights.js";
import { PRIVATE_ZONE } from "./types.js";

const ZONES = { type: "Microsoft.Network/dnsZones", version: "2018-05-01" };
const TYPES = ["A", "AAAA", "CNAME"];

export interface DnsRecord extends Addressed {
  readonly zone: string;
  /** Less the zone. */
  readonly name: string;
  readonly etag?: string;
  readonly tags: Tags;
  /** Addresses, names, or the path of what an alias stands for. */
  readonly targets: readonly string[];
}

function recordOf(body: Body): DnsRecord | undefined {
  const [home, type] = [parentOf(body.id.toLowerCase()), body.id.split("/").at(-2)?.toUpperCase() ?? ""];
  const [[zone = ""], name = ""] = [partsOf(home).names, textAt(body, "name")?.toLowerCase()];
  const path = `${home}/${type.toLowerCase()}/${name}`;
  const fields = ["ARecords.ipv4Address", "AAAARecords.ipv6Address", "CNAMERecord.cname"];
  const [alias, data] = [textsAt(body.properties, "targetResource.id"), textsAt(body.properties, ...fields)];
  const targets = (alias.length > 0 ? alias : data).map((text) => text.toLowerCase().replace(/\.$/, ""));
  const tags = TAGS.catch({}).parse(at(body.properties, "metadata")[0]);
  return TYPES.includes(type)
    ? { ...ZONES, type: `${ZONES.type}/${type}`, path, zone, name, etag: textAt(body, "etag"), tags, targets }
    : undefined;
}

async function zonesIn(context: Context, scope: string): Promise<string[]> {
  const path = BODY.transform(({ id }) => id.toLowerCase());
  const rights = ["", ...TYPES.map((type) => `/${type}`)].map((part) => requireRead(context, ZONES.type + part, scope));
  const [zones] = await Promise.all([
    context.arm.list({ ...ZONES, path: `${scope}/providers/${ZONES.type}` }, path),
    ...rights,
  ]);
  return zones;
}

/** Those of the base domain's group, if that has one that fits. Otherwise any that is above the cluster's domain, or any at all. */
async function zonesOf(context: Context): Promise<readonly string[]> {
  const { target, root, memory, runtime } = context;
  if (!target) return zonesIn(context, root);
  const homes = await homesOf(context);
  const groups = new Set([target.baseDomainResourceGroupName ?? [], ...memory.zoneGroups].flat());
  const named = await inParallel(groups, async (group) => {
    const zones = await unless("gone", zonesIn(context, `${root}/resourcegroups/${group}`));
    const missing = `the base domain's group ${group} is not in this subscription`;
    if (!zones && !memory.sawGroup)
      throw new CloudError(
        "fatal",
        `${missing}, and neither is the cluster's, so it may be the wrong one; if not, give ${runtime.optionName("skipKinds")} azure:dns-record`,
      );
    if (!zones && !memory.gone.has(`${root}/resourcegroups/${group}`))
      runtime.warn(`Every public zone is searched, since ${missing}.`);
    return zones;
  });
  for (const { path } of await orNone(itemsOf(context, PRIVATE_ZONE))) {
    const name = lastOf(path);
    if (homes.has(groupPathOf(path)) && isGenerated(PRIVATE_ZONE, name, target.infraID.toLowerCase()))
      memory.domains.add(name);
  }
  const isAbove = (zone: string): boolean =>
    [...memory.domains].some((domain) => `.${domain}`.endsWith(`.${lastOf(zone)}`));
  const fits = (zone: string): boolean => memory.domains.size === 0 || isAbove(zone);
  const zones = named.flatMap((some) => some ?? []);
  return zones.some(fits) && !named.includes(undefined) ? zones : (await zonesIn(context, root)).filter(fits);
}

export const recordsOf = perDiscovery(async (context: Context): Promise<DnsRecord[]> => {
  const inZone = (zone: string): Promise<(DnsRecord | undefined)[] | undefined> =>
    unless(
      "gone",
      context.arm.list(
        { ...ZONES, type: `${ZONES.type}/recordsets`, path: `${zone}/recordsets` },
        BODY.transform(recordOf),
      ),
    );
  return (await inParallel(await zonesOf(context), inZone)).flat().filter((record) => record !== undefined);
});
