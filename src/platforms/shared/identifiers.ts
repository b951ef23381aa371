/** The tag filters that say what a cluster owns, and which of them are too wide to act on. */
import { Failure } from "../../engine/errors.js";
import type { Tags } from "../../engine/model.js";
import type { ClusterNames } from "./names.js";
import type { Target } from "./targets.js";

/** Each is followed by a cluster's ID, and has the value `owned`. */
export const CLUSTER_PREFIXES = ["kubernetes.io/cluster/", "sigs.k8s.io/cluster-api-provider-aws/cluster/"];

export interface Prefixes {
  readonly cluster: readonly string[];
  readonly other: readonly string[];
}

const USUAL_PREFIXES: Prefixes = { cluster: CLUSTER_PREFIXES, other: ["openshift.io/cloud-credential-operator/"] };
/** Keys whose value is one cluster's name or ID, such as `openshiftClusterID` or `elbv2.k8s.aws/cluster`. */
export const NAMING_KEY = /cluster[-_]?(name|id)?$|^api\.openshift\.com\/id$/i;
const NOT_A_NAME = /^(owned|true|false|yes|no|none|null|undefined)$/i;

/** The IDs in keys of the form `kubernetes.io/cluster/<id>`. */
export function clustersNamedBy(identifiers: readonly Tags[]): string[] {
  const keys = identifiers.flatMap((tags) => Object.keys(tags));
  const ids = CLUSTER_PREFIXES.flatMap((prefix) =>
    keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length)),
  );
  return [...new Set(ids)];
}

/** Why this filter could match more than one cluster's resources, if it could. */
export function whyTooWide(
  tags: Tags,
  { infraID, clusterID }: ClusterNames,
  prefixes = USUAL_PREFIXES,
): string | undefined {
  const owners = [...prefixes.cluster, ...prefixes.other];
  const pairs = Object.entries(tags);
  if (pairs.length === 0) return "is empty, so it would match everything";
  for (const [key, value] of pairs) {
    const pair = `${key}=${value}`;
    const prefix = owners.find((candidate) => key.startsWith(candidate));
    if (key === "" || value === "") return `has an empty key or value in "${pair}"`;
    if (/[*?]/.test(pair)) return `has a wildcard in "${pair}"`;
    if (/\p{Cc}/u.test(pair)) return `has a control character in "${pair}"`;
    if (value.toLowerCase() === "shared") return `has "${pair}", which marks what a cluster uses but does not own`;
    if (key === prefix) return `has no cluster ID after "${prefix}"`;
    if (prefix && value !== "owned") return `has "${pair}", but that key marks ownership only with the value "owned"`;
  }
  const identifies = ([key, value]: [string, string]): boolean =>
    owners.some((prefix) => key.startsWith(prefix)) ||
    (NAMING_KEY.test(key) && !NOT_A_NAME.test(value)) ||
    [infraID, clusterID].some((id) => id !== undefined && (value === id || key.endsWith(`/${id}`)));
  if (pairs.some(identifies)) return undefined;
  const keys = Object.keys(tags).join(", ");
  return `has no key that identifies a cluster (only ${keys}); add one, such as ${owners[0]}ID=owned`;
}

/** One pair, split at its first `=`. */
export function parseTag(text: string): [key: string, value: string] {
  const at = text.indexOf("=");
  if (at < 0) throw new Failure("InvalidInput", `"${text}" is not a tag. Write KEY=VALUE.`);
  return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

/** `K=V[,K=V]` */
export function parseOwnerTag(text: string): Tags {
  const pairs = text.split(",").map(parseTag);
  const tags = Object.fromEntries(pairs);
  if (pairs.some(([key, value]) => tags[key] !== value)) {
    throw new Failure("InvalidInput", `"${text}" gives one key two values, and all its pairs must match.`);
  }
  return tags;
}

/** None on a platform without tags. */
export function identifiersOf(target: Target): readonly Tags[] {
  return "identifiers" in target ? target.identifiers : [];
}

export function parseKeyOrTag(text: string): { key: string; value?: string } {
  const [key, value] = text.includes("=") ? parseTag(text) : [text.trim()];
  if (key === "") throw new Failure("InvalidInput", "Write KEY or KEY=VALUE.");
  return { key, value };
}
