/** The cluster's private zones, and its records and its label in the zones of others. */
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import type { Claim } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { oneOf } from "../../shared/amounts.js";
import { chunks, orNone, refs } from "../../shared/listing.js";
import { isDomainOf } from "../../shared/names.js";
import type { Context, Found, GcpKind, Owned } from "../context.js";
import { type Item, itemsOf, refsTo, witnessesOf } from "../listings/compute.js";
import { ADDRESS, NETWORK, RULE, SUBNET, typeAt } from "../listings/types.js";
import { type DnsRecord, readRecords, recordsOf, type Zone, zonesOf } from "../listings/zones.js";
import { clustersOf } from "../ownership/clusters.js";
import { asTags, claimFor, claimsOf, isOurs, labelsOf, marksIn, ownersIn } from "../ownership/labels.js";
import { hasNetworkOf } from "../ownership/names.js";
import { describedOf } from "./compute.js";

const [RECORD, LABEL] = ["gcp:dns-record", "gcp:shared-label"];
const RECORDS_AT_ONCE = 100;
const CHANGE = ["dns.changes.create", "dns.resourceRecordSets.delete"];
/** The second is Terraform's default. */
const OF_INSTALLER = /^(Created By OpenShift Installer|Managed by Terraform)$/;
const USUAL_NAME = /^(?:api|api-int|\*\.apps)\.(.+)$/;

type InZone<More = unknown> = Owned & { readonly zone: Zone } & More;

/** The cluster for which an installer made it, before zones had labels. */
const makerOf = ({ name, description }: Zone): string | undefined =>
  OF_INSTALLER.test(description) ? /^(.+)-private-zone$/.exec(name)?.[1] : undefined;

const describedZones = perDiscovery(async (context: Context): Promise<Found<InZone>[]> => {
  const { target } = context;
  const [zones, clusters, witnesses] = await Promise.all([zonesOf(context), clustersOf(context), witnessesOf(context)]);
  return zones.map((zone) => {
    const { id, name, project, labels, networks, createdAt } = zone;
    const [cluster, marks] = [makerOf(zone), claimsOf(context, labels)];
    const named = cluster && clusters.has(cluster) ? [claimFor(context, cluster, `named ${name}`)] : [];
    // On another's network, it may be of a cluster in another project, whose locks a survey cannot see.
    const isHere = (owner: string): boolean =>
      clusters.has(owner) || !networks?.length || hasNetworkOf(networks, project, owner);
    const counts = (claim: Claim): boolean => target !== undefined || ownersIn(context, [claim]).every(isHere);
    // A public zone is never a cluster's.
    const claims = networks ? (marks.length > 0 ? marks : named).filter(counts) : [];
    const isInHost = project !== context.project && isOurs({ claims });
    const uses = refsTo(context, isInHost ? witnesses.map(({ path }) => path) : []);
    const isAlike = target && claims.length === 0 && name === `${target.infraID}-private-zone`;
    const reason = `it is named for the cluster, but has neither its label nor the installer's description; gcloud dns managed-zones delete ${name} --project ${project} removes it`;
    return {
      id,
      name: zone.domain,
      claims,
      ...asTags(labels),
      uses,
      related: isAlike ? { reason } : undefined,
      usage: oneOf(),
      createdAt,
      data: { project, zone, permissions: [...CHANGE, "dns.managedZones.delete"] },
    };
  });
});

const drop = ({ api }: Context, { path }: Zone, records: readonly DnsRecord[]): Promise<unknown> =>
  api.send({
    id: "dns.changes.create",
    method: "POST",
    path: `${path}/changes`,
    body: { deletions: records.map(({ body }) => body) },
  });

export const zoneKind: GcpKind<InZone> = {
  name: "gcp:private-zone",
  category: "dns",
  list: describedZones,
  async remove(context, { data: { zone } }) {
    const isApex = ({ name, type }: DnsRecord): boolean => name === zone.domain && ["NS", "SOA"].includes(type);
    const records = (await readRecords(context, zone)).filter((record) => !isApex(record));
    for (const some of chunks(records, RECORDS_AT_ONCE)) await drop(context, zone, some);
    await context.api.send({ id: "dns.managedZones.delete", method: "DELETE", path: zone.path });
  },
};

/** The zones of others in which the cluster may have records. */
async function searchedZones(context: Context): Promise<Zone[]> {
  const { target, memory } = context;
  const all = await describedZones(context);
  const isOwn = ({ claims }: Found<InZone>): boolean =>
    claims.length > 0 && claims.every(({ by }) => by === (target ? "us" : "other"));
  for (const { data } of all.filter(isOurs))
    if (isDomainOf(data.zone.domain, target?.infraID ?? "")) memory.domains.add(data.zone.domain);
  const domains = [...memory.domains, target?.privateZoneDomain ?? []].flat();
  const isAbove = ({ domain }: Zone): boolean =>
    domains.length === 0 || domains.some((own) => `.${own}`.endsWith(`.${domain}`));
  return all
    .filter((zone) => !isOwn(zone))
    .map(({ data }) => data.zone)
    .filter(isAbove);
}

async function listRecords(context: Context): Promise<Found<InZone<{ record: DnsRecord }>>[]> {
  const { target, memory } = context;
  const [zones, addresses, rules, subnets] = await Promise.all([
    searchedZones(context),
    describedOf(context, ADDRESS),
    describedOf(context, RULE),
    orNone(itemsOf(context, SUBNET)),
  ]);
  const holdersOf = groupBy([...addresses, ...rules], ({ data }) => data.address);
  const networksOf = ({ uses }: Item): string[] =>
    uses.flatMap((path) =>
      typeAt(path) === NETWORK ? path : (subnets.find((subnet) => subnet.path === path)?.uses ?? []),
    );
  const isInternal = ({ uses }: Item): boolean =>
    uses.some((path) => [NETWORK, SUBNET].some((of) => of === typeAt(path)));
  for (const { data } of [...addresses, ...rules].filter(isOurs))
    if (data.address && !isInternal(data)) memory.addresses.add(data.address);

  function describe(zone: Zone, record: DnsRecord): Found<InZone<{ record: DnsRecord }>>[] {
    const { name, type, targets } = record;
    const [, domain] = USUAL_NAME.exec(name) ?? [];
    const isNamedFor = (cluster: string): boolean =>
      domain !== undefined &&
      (isDomainOf(domain, cluster) ||
        domain === target?.privateZoneDomain ||
        domain.startsWith(`${target?.clusterName?.toLowerCase()}.`));
    // A private address repeats in other networks, so a private zone must be visible in that of its holder.
    const holdersAt = (address: string): Found<Item>[] =>
      holdersOf(address).filter(
        ({ data }) =>
          !isInternal(data) ||
          (zone.networks ?? networksOf(data)).some((network) => networksOf(data).includes(network)),
      );
    const ownersOf = (address: string): string[] => {
      const owners = holdersAt(address).flatMap(({ claims }) => ownersIn(context, claims));
      return target && holdersOf(address).length === 0 && memory.addresses.has(address) ? [target.infraID] : owners;
    };
    const [first = ""] = targets;
    const clusters = [...new Set(ownersOf(first))].filter(
      (cluster) => isNamedFor(cluster) && targets.every((address) => ownersOf(address).includes(cluster)),
    );
    const holders = targets.flatMap(holdersAt);
    const to = holders.map(({ id, data }) => ({ kind: data.of.kind, id }));
    const claims = clusters.map((cluster) =>
      claimFor(context, cluster, `the cluster's name, and it points at the cluster's ${targets.join(", ")}`),
    );
    const found = {
      id: `${zone.id}/${type}/${name}`,
      name,
      claims,
      data: { project: zone.project, zone, record, permissions: CHANGE },
    };
    if (claims.length > 0) return [{ ...found, uses: to }];
    const cure = `gcloud dns record-sets delete '${name}.' --type ${type} --zone ${zone.name} --project ${zone.project} removes it`;
    if (holders.some(isOurs))
      return [
        {
          ...found,
          related: { reason: `it points at an address of the cluster's, which somebody else may get; ${cure}`, to },
        },
      ];
    const reason = `it has the cluster's name, but points at ${targets.join(", ") || "nothing"}, which is not known as the cluster's; ${cure}`;
    const isOthers =
      holders.some(({ claims: theirs }) => theirs.length > 0) || marksIn(zone.labels).some(({ shared }) => !shared);
    return target && isNamedFor(target.infraID) && !isOthers ? [{ ...found, related: { reason } }] : [];
  }

  const lists = await inParallel(zones, async (zone) =>
    (await recordsOf(context, zone))
      .filter(({ type }) => ["A", "AAAA"].includes(type))
      .flatMap((record) => describe(zone, record)),
  );
  return lists.flat();
}

export const recordKind: GcpKind<InZone<{ record: DnsRecord }>> = {
  name: RECORD,
  category: "dns",
  mayUse: [ADDRESS.kind, RULE.kind, LABEL],
  list: listRecords,
  remove: (context, { data: { zone, record } }) => drop(context, zone, [record]),
};

export const sharedLabelKind: GcpKind<InZone<{ key: string }>> = {
  name: LABEL,
  category: "other",
  async list(context) {
    const [zones, clusters, records, witnesses] = await Promise.all([
      zonesOf(context),
      clustersOf(context),
      orNone(listRecords(context)),
      witnessesOf(context),
    ]);
    return zones.flatMap((zone) =>
      marksIn(zone.labels)
        .filter(({ cluster, shared }) => shared && clusters.has(cluster))
        .map(({ key, cluster }) => ({
          id: `${zone.id}#${key}`,
          claims: [claimFor(context, cluster, `label ${key}=shared`)],
          keep: makerOf(zone) === cluster ? "without it, the zone would pass for the cluster's" : undefined,
          uses: refsTo(context, makerOf(zone) === cluster ? [] : witnesses.map(({ path }) => path)),
          usedBy: refs(
            RECORD,
            ...records.filter((record) => isOurs(record) && record.data.zone === zone).map(({ id }) => id),
          ),
          data: { project: zone.project, zone, key, permissions: ["dns.managedZones.update"] },
        })),
    );
  },
  async remove({ api }, { data: { zone, key } }) {
    const body = await api.send({ id: "dns.managedZones.get", path: zone.path });
    const labels = Object.fromEntries(Object.entries(labelsOf(body)).filter(([name]) => name !== key));
    await api.send({ id: "dns.managedZones.update", method: "PUT", path: zone.path, body: { ...body, labels } });
  },
};
