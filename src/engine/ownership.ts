import type { Listed } from "./discovery.js";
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

/** Turns claims into verdicts, by key. Nothing else decides whose a resource is. */
export function decideOwnership(found: readonly Listed[]): ReadonlyMap<string, Ownership> {
  const claimsByKey = new Map(
    found.map(({ kind, resource }) => [keyOf({ kind: kind.name, id: resource.id }), resource.claims]),
  );
  const decided = new Map<string, Ownership>();

  function weigh(claims: readonly Claim[]): Ownership {
    const own = claims.filter((claim) => claim.by === "us");
    const against = claims.filter((claim) => claim.by === "other" || claim.by === "shared");
    const rivals = against.flatMap(({ cluster, evidence }) => (cluster === undefined ? [] : [{ cluster, evidence }]));
    if (own.length > 0) {
      const verdict = rivals.length < against.length ? "shared" : rivals.length > 0 ? "contested" : "ours";
      return { verdict, evidence: quote(own), parents: [], rivals };
    }
    if (against.length > 0) return { verdict: "foreign", evidence: quote(against), parents: [], rivals };
    const inherited = claims
      .filter((claim) => claim.by === "parent")
      .filter((claim) => decide(keyOf(claim.parent)).verdict === "ours");
    if (inherited.length === 0) return UNCLAIMED;
    return { verdict: "ours", evidence: quote(inherited), parents: inherited.map((claim) => claim.parent), rivals };
  }

  function decide(key: string): Ownership {
    const known = decided.get(key);
    if (known) return known;
    decided.set(key, UNCLAIMED); // so that a ring of parents proves nothing
    const ownership = weigh(claimsByKey.get(key) ?? []);
    decided.set(key, ownership);
    return ownership;
  }

  for (const key of claimsByKey.keys()) decide(key);
  return decided;
}
