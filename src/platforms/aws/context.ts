import { CloudError } from "../../engine/errors.js";
import type { Claim, Kind, Ref, Resource } from "../../engine/model.js";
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
): Pick<Resource, "id" | "name" | "tags" | "claims"> {
  if (!id) throw new CloudError("fatal", "AWS listed a resource without its ID");
  const tags = tagsOf(list);
  return { id, name: tags.Name, tags, claims: [...subject.claims(tags), ...more] };
}

/** Makes a call for each item at once, and joins the lists that they give. */
export async function gather<T, R>(items: readonly T[], list: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  return (await Promise.all(items.map(list))).flat();
}
