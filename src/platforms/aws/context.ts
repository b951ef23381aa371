import { CloudError, unless } from "../../engine/errors.js";
import type { Claim, Kind, Ref, Resource } from "../../engine/model.js";
import { chunks } from "../listing.js";
import type { Account } from "./sdk/account.js";
import { type Subject, type TagList, tagsOf } from "./subject.js";

export { chunks, orNone, refs } from "../listing.js";

/** What a kind works with. Each discovery gets a new one; the sets and maps in it last for the whole run. */
export interface Aws extends Account {
  readonly subject: Subject;
  readonly scope: "cluster" | "bootstrap";
  /** The account behind `hostedZoneRole`, if there is one. */
  readonly zoneAccount?: () => Promise<Account>;
  /** The cluster's domains, which outlive the zones and records that showed them. */
  readonly domains: Set<string>;
  /** What this run has dealt with, and the tagging API may list for hours yet. */
  readonly settled: Set<string>;
  /** When each interface was first seen without its owner. */
  readonly orphanedAt: Map<string, number>;
}

/** AWS takes up to 20 minutes to remove the interfaces of what was deleted, and refuses what they use meanwhile. */
export const RELEASE_MS = 25 * 60_000;

export type AwsKind<Data = undefined> = Kind<Aws, Data>;

/** The claim of a part, which counts only if its parent is the cluster's. */
export function partOf(parents: readonly Ref[], relation = "part of"): Claim[] {
  return parents.map((parent) => ({ by: "parent", parent, evidence: `${relation} ${parent.id}` }));
}

/** What any resource's ID and tags say. */
export function tagged(
  { subject }: Aws,
  id: string | undefined,
  list: TagList | undefined,
  more: readonly Claim[] = [],
): Pick<Resource, "id" | "name" | "tags" | "claims" | "related"> {
  if (!id) throw new CloudError("fatal", "AWS listed a resource without its ID");
  const tags = tagsOf(list);
  const marks = subject.claims(tags);
  const { hints } = subject;
  // A mark says more than a hint, unless it is in the cluster's bare name. A load balancer's ID holds its name.
  const isOpen = marks.every((mark) => mark.by === "other" && hints.isCalled(mark.cluster));
  const reason = isOpen ? (hints.inTags(tags) ?? hints.inNames([tags.Name ?? "", ...id.split("/")])) : undefined;
  return { id, name: tags.Name, tags, claims: [...marks, ...more], related: reason ? { reason } : undefined };
}

/** Names a resource that nobody has marked, for what it is to one of the cluster's. Its tags may say more. */
export function tiedTo<R extends Pick<Resource, "claims" | "related">>(
  resource: R,
  to: readonly Ref[],
  tie: string,
): R {
  if (to.length === 0 || resource.related || resource.claims.some(({ by }) => by !== "parent")) return resource;
  return {
    ...resource,
    related: { to, reason: `${tie}, but it has no owner tag; delete it if nothing else needs it` },
  };
}

/** Makes a read run once in each discovery for each item, as `keyOf` tells them apart. */
export function perItem<Item, T>(
  keyOf: (item: Item) => string,
  read: (aws: Aws, item: Item) => Promise<T>,
): (aws: Aws, item: Item) => Promise<T> {
  const results = new WeakMap<Aws, Map<string, Promise<T>>>();
  return (aws, item) => {
    const known = results.get(aws) ?? new Map<string, Promise<T>>();
    const result = known.get(keyOf(item)) ?? read(aws, item);
    results.set(aws, known.set(keyOf(item), result));
    return result;
  };
}

/** Makes a listing run once in a whole run, or again if it failed. */
export function perRun<T>(list: (aws: Aws) => Promise<T>): (aws: Aws) => Promise<T> {
  const results = new WeakMap<Subject, Promise<T>>();
  return (aws) => {
    const result = results.get(aws.subject) ?? list(aws);
    results.set(aws.subject, result);
    result.catch(() => results.delete(aws.subject));
    return result;
  };
}

/** Makes a call for each item at once, and joins the lists that they give. */
export async function gather<T, R>(items: readonly T[], list: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  return (await Promise.all(items.map(list))).flat();
}

/** Reads things by ID in batches. One that has gone fails its whole batch, which is then read one by one. */
export function inBatches<R>(
  ids: readonly string[],
  size: number,
  read: (ids: string[]) => Promise<readonly R[]>,
): Promise<R[]> {
  return gather(
    chunks(ids, size),
    async (batch) => (await unless("gone", read(batch))) ?? (batch.length > 1 ? inBatches(batch, 1, read) : []),
  );
}
