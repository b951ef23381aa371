/** Public records. One is the cluster's by its name or its tag, together with its target. */
import { groupBy, pluck } from "../../../engine/lists.js";
import type { Claim } from "../../../engine/model.js";
import { refs } from "../../shared/listing.js";
import type { AzureKind, Context, Found } from "../context.js";
import type { Item } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { type DnsRecord, recordsOf } from "../listings/records.js";
import { ADDRESS, BALANCER } from "../listings/types.js";
import { isNameOf } from "../../shared/names.js";
import { asTags, claimFor, claimsOf, clusterOf, isTarget } from "../ownership/tags.js";
import { remove } from "./deletion.js";
import { describedOf } from "./resources.js";

const KIND = "azure:dns-record";
const USUAL_NAME = /^(?:(?:v6-)?api|\*\.apps)\.(.+)$/;
/** The name that Azure gives an address whose label is an infraID. */
const LABELLED = /^([^.]+)\.[^.]+\.cloudapp\.(azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)$/;

const idOf = ({ zone, name, type, path }: DnsRecord): string =>
  `${path.split("/")[4]}/${zone}/${type.split("/").at(-1)?.toLowerCase()}/${name}`;

function isNamedFor({ target }: Context, { name }: DnsRecord, cluster: string): boolean {
  const [, own] = USUAL_NAME.exec(name) ?? [];
  return own !== undefined && (isNameOf(own, cluster) || own === target?.clusterName?.toLowerCase());
}

function ownersOf({ target }: Context, { claims }: Found<Item>): string[] {
  const ownerIn = (claim: Claim): string | undefined =>
    claim.by === "us" ? target?.infraID.toLowerCase() : claim.by === "other" ? claim.cluster : undefined;
  return [...new Set(claims.flatMap((claim) => ownerIn(claim) ?? []))];
}

async function list(context: Context): Promise<Found<DnsRecord>[]> {
  const { memory, target } = context;
  const [records, locks, addresses, balancers] = await Promise.all([
    recordsOf(context),
    locksOf(context),
    describedOf(context, ADDRESS),
    describedOf(context, BALANCER),
  ]);
  const holdersOf = groupBy([...addresses, ...balancers], ({ data }) => data.addresses ?? []);
  for (const holder of addresses.filter(({ claims }) => claims.some(({ by }) => by === "us")))
    for (const address of holder.data.addresses ?? []) memory.addresses.add(address);

  const isFree = (text: string): boolean => holdersOf(text).length === 0;
  /** The cluster whose API it named, if that address has gone. A survey cannot tell that from a cluster in another subscription. */
  function orphanOf(record: DnsRecord): string | undefined {
    const [text = ""] = record.targets;
    const [, label = ""] = LABELLED.exec(text) ?? [];
    const fits = isTarget(context, label) && isFree(text) && isNamedFor(context, record, label);
    return fits ? label : undefined;
  }
  const orphans = groupBy(records, (record) => (orphanOf(record) ? `${record.zone} ${orphanOf(record)}` : undefined));

  function evidenceFor(record: DnsRecord, cluster: string): string | undefined {
    const { targets, tags, zone } = record;
    const mark =
      clusterOf(tags) === cluster ? "the cluster's tag" : isNamedFor(context, record, cluster) && "the cluster's name";
    const isOwn = (text: string): boolean =>
      holdersOf(text).some((holder) => ownersOf(context, holder).includes(cluster)) ||
      (isTarget(context, cluster) && isFree(text) && memory.addresses.has(text));
    // A private address repeats in other networks.
    const isPrivate = targets.flatMap(holdersOf).some(({ data }) => data.of === BALANCER);
    if (!mark || targets.length === 0 || (isPrivate && clusterOf(tags) !== cluster)) return undefined;
    if (targets.every(isOwn)) return `${mark}, and it points at the cluster's ${targets.join(", ")}`;
    if (orphanOf(record) === cluster) return `${mark}, and it points at ${targets.join()}, which was the cluster's`;
    const isLeft = clusterOf(tags) === cluster && targets.every(isFree) && orphans(`${zone} ${cluster}`).length > 0;
    return isLeft ? `${mark}, beside an api record that has lost its address too` : undefined;
  }

  return records.flatMap((record): Found<DnsRecord>[] => {
    const { path, name, zone, tags, targets } = record;
    const holders = targets.flatMap(holdersOf);
    const own = target?.infraID.toLowerCase();
    const candidates = new Set([own ?? [holders.flatMap((holder) => ownersOf(context, holder))]].flat(2));
    const claims = [...candidates].flatMap((cluster) => {
      const evidence = evidenceFor(record, cluster);
      return evidence ? claimFor(context, cluster, evidence) : [];
    });
    const to = holders.map(({ id, data }) => ({ kind: data.of.kind, id }));
    const found = { id: idOf(record), name: `${name}.${zone}`, aliases: [path], claims, ...asTags(tags), data: record };
    if (claims.length > 0) {
      const rivals = claimsOf(context, tags).filter(({ by }) => target && by !== "us");
      // An api record that has lost its address is the evidence for the others.
      const witnesses = orphanOf(record) ? [] : orphans(`${zone} ${clusterOf(tags)}`).map(idOf);
      return [
        {
          ...found,
          claims: [...claims, ...rivals],
          uses: [...to, ...refs(KIND, ...witnesses)],
          obstacle: locks.against(path),
        },
      ];
    }
    const cure = `az resource delete --ids ${path} removes it`;
    if (
      own &&
      (clusterOf(tags) === own || (!clusterOf(tags) && holders.length === 0 && isNamedFor(context, record, own)))
    )
      return [
        {
          ...found,
          related: {
            reason: `it has the cluster's name or tag, but points at ${targets.join(", ") || "nothing"}, which is not known as the cluster's; ${cure}`,
          },
        },
      ];
    const pointsAtUs = pluck(holders, "claims")
      .flat()
      .some(({ by }) => by === "us");
    return pointsAtUs
      ? [
          {
            ...found,
            related: {
              reason: `it points at an address of the cluster's, which Azure will give to somebody else; ${cure}`,
              to,
            },
          },
        ]
      : [];
  });
}

export const recordKind: AzureKind<DnsRecord> = { name: KIND, category: "dns", mayUse: [ADDRESS.kind], list, remove };
