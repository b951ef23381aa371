import { keyOfListed, type Listed } from "./discovery.js";
import { type Claim, keyOf, type Ref } from "./model.js";

export interface Ownership {
  /** `contested`: ours, but another cluster claims it too. `shared`: ours, but also marked as only borrowed. */
  readonly verdict: "ours" | "contested" | "shared" | "foreign";
  readonly evidence: string;
  /** The owned resources that it is ours through, if it has no evidence of its own. */
  readonly parents: readonly Ref[];
  /** The other clusters that claim it. */
  readonly rivals: readonly { readonly cluster: string; readonly evidence: string }[];
}

export const UNCLAIMED: Ownership = {
  verdict: "foreign",
  evidence: "no evidence that this cluster owns it",
  parents: [],
  rivals: [],
};

const quote = (claims: readonly Claim[]): string => claims.map((claim) => claim.evidence).join("; ");

/** The verdict of a resource's own marks, if it has any. */
function weigh(claims: readonly Claim[]): Ownership | undefined {
  const own = claims.filter((claim) => claim.by === "us");
  const against = claims.filter((claim) => claim.by === "other" || claim.by === "shared");
  const rivals = against.flatMap(({ cluster, evidence }) => (cluster === undefined ? [] : [{ cluster, evidence }]));
  if (own.length > 0) {
    const verdict = rivals.length < against.length ? "shared" : rivals.length > 0 ? "contested" : "ours";
    return { verdict, evidence: quote(own), parents: [], rivals };
  }
  return against.length > 0 ? { verdict: "foreign", evidence: quote(against), parents: [], rivals } : undefined;
}

/**
 * Turns claims into verdicts, by key; what it leaves out is `UNCLAIMED`. Nothing else decides whose a resource is.
 * `deleted` are the keys of what this run has deleted, whose parts are still ours.
 */
export function decideOwnership(
  found: readonly Listed[],
  deleted: Iterable<string> = [],
): ReadonlyMap<string, Ownership> {
  const decided = new Map<string, Ownership>();
  const ours = new Set(deleted);
  const unmarked = new Map<string, Extract<Claim, { by: "parent" }>[]>();
  const partsOf = new Map<string, string[]>();
  for (const listed of found) {
    const [key, { resource }] = [keyOfListed(listed), listed];
    const ownership = weigh(resource.claims);
    if (ownership?.verdict === "ours") ours.add(key);
    else ours.delete(key);
    if (ownership) {
      decided.set(key, ownership);
      continue;
    }
    const claims = resource.claims.filter((claim) => claim.by === "parent");
    unmarked.set(key, claims);
    for (const parent of claims.map((claim) => keyOf(claim.parent))) {
      if (!partsOf.get(parent)?.push(key)) partsOf.set(parent, [key]);
    }
  }
  // Ownership only flows down from a mark, so a ring of parents proves nothing.
  for (const key of ours) for (const part of partsOf.get(key) ?? []) ours.add(part);
  for (const [key, claims] of unmarked) {
    if (!ours.has(key)) continue;
    const inherited = claims.filter((claim) => ours.has(keyOf(claim.parent)));
    const parents = inherited.map((claim) => claim.parent);
    decided.set(key, { verdict: "ours", evidence: quote(inherited), parents, rivals: [] });
  }
  return decided;
}
