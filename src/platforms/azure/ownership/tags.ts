/** What tags say. Azure ignores the letter case of their keys, and allows no slash there. */
import type { Claim, Resource, Tags } from "../../../engine/model.js";
import type { Context } from "../context.js";
import { CLUSTER_PREFIXES } from "../definition.js";

const plain = (key: string): string => key.toLowerCase().replaceAll("/", "_");

export function valueOf(tags: Tags, key: string): string | undefined {
  return Object.entries(tags).find(([name]) => plain(name) === plain(key))?.[1];
}

/** `teardown.dev/keep` is written `teardown.dev_keep`. */
export const azureKey = (key: string): string => key.replaceAll("/", "_");

export const asTags = (tags: Tags): Pick<Resource, "tags" | "hasTag"> => ({
  tags: Object.fromEntries(
    Object.entries(tags).map(([key, value]) => [key.replace(/^(teardown\.dev)[_-]/i, "$1/"), value]),
  ),
  hasTag(key, value) {
    const found = valueOf(tags, key) ?? valueOf(tags, key.replace("/", "-"));
    return found !== undefined && found === (value ?? found);
  },
});

export interface Mark {
  readonly key: string;
  readonly cluster: string;
  readonly shared: boolean;
}

export function marksIn(tags: Tags): Mark[] {
  return Object.entries(tags).flatMap(([key, value]) => {
    const prefix = CLUSTER_PREFIXES.find((one) => key.toLowerCase().startsWith(one));
    if (!prefix || key.length === prefix.length || !["owned", "shared"].includes(value)) return [];
    return { key, cluster: key.slice(prefix.length).toLowerCase(), shared: value === "shared" };
  });
}

export const isTarget = ({ target }: Context, cluster: string | undefined): boolean =>
  target !== undefined && cluster === target.infraID.toLowerCase();

export const claimFor = (context: Context, cluster: string, evidence: string): Claim =>
  isTarget(context, cluster) ? { by: "us", evidence } : { by: "other", cluster, evidence };

export function claimsOf(context: Context, tags: Tags): Claim[] {
  const { identifiers = [] } = context.target ?? {};
  const matched = identifiers.filter((wanted) =>
    Object.entries(wanted).every(([key, value]) => valueOf(tags, key) === value),
  );
  const pairs = (wanted: Tags): string =>
    Object.entries(wanted)
      .map((pair) => pair.join("="))
      .join(", ");
  const isIdentifier = (key: string): boolean => matched.some((wanted) => valueOf(wanted, key) !== undefined);
  const others = marksIn(tags).flatMap(({ key, cluster, shared }): Claim[] => {
    const [own, evidence] = [isTarget(context, cluster), `tag ${key}=${tags[key]}`];
    if (shared) return [{ by: "shared", cluster: own ? undefined : cluster, evidence }];
    return own || isIdentifier(key) ? [] : [{ by: "other", cluster, evidence }];
  });
  return [...matched.map((wanted): Claim => ({ by: "us", evidence: `tag ${pairs(wanted)}` })), ...others];
}

/** The cluster that alone has tagged it as its own. */
export function clusterOf(tags: Tags): string | undefined {
  const [first, ...others] = new Set(marksIn(tags).flatMap(({ cluster, shared }) => (shared ? [] : cluster)));
  return others.length === 0 ? first : undefined;
}

/** Whether it is marked as the cluster's, or in a survey as any cluster's. */
export const isWanted = ({ target }: Context, claims: readonly Claim[]): boolean =>
  claims.some(({ by }) => by === (target ? "us" : "other"));

/** The mark that a backup tool has left. Those copy a disk's tags to its snapshots. */
export function backupOf(tags: Tags): string | undefined {
  const pair = Object.entries(tags).find(
    ([key, value]) => /^velero\.io/i.test(key) || (plain(key) === "createdby" && /^AzureBackup$/i.test(value)),
  );
  return pair && `tag ${pair.join("=")}`;
}

export function pvcOf(tags: Tags): string | undefined {
  const [namespace = [], name] = ["namespace", "name"].map((field) =>
    valueOf(tags, `kubernetes.io-created-for-pvc-${field}`),
  );
  return name && [namespace, name].flat().join("/");
}
