/** What labels say. They allow only small letters, digits, `-` and `_`. */
import type { Claim, Resource, Tags } from "../../../engine/model.js";
import { at } from "../../shared/json.js";
import type { Context } from "../context.js";

export const CLUSTER_PREFIX = "kubernetes-io-cluster-";
const PREFIXES = [CLUSTER_PREFIX, "capg-cluster-"];
const OWN_PREFIX = "teardown-dev-";

export function labelsOf(body: unknown): Tags {
  return Object.fromEntries(
    Object.entries(Object(at(body, "labels")[0]) as object).map(([key, value]) => [key, String(value)]),
  );
}

/** `teardown.dev/keep` is written `teardown-dev-keep`, and a time as `2030-01-31t18_00_00z`. */
export const asLabel = (key: string, value: string): Tags => ({
  [key.replace(/[./]/g, "-")]: value.toLowerCase().replaceAll(":", "_"),
});

export function asTags(labels: Tags): Pick<Resource, "tags" | "hasTag"> {
  const read = ([key, value]: [string, string]): [string, string] =>
    key.startsWith(OWN_PREFIX)
      ? [
          `teardown.dev/${key.slice(OWN_PREFIX.length)}`,
          value.replace(/^\d{4}-.*/, (time) => time.toUpperCase().replaceAll("_", ":")),
        ]
      : [key, value];
  const tags = Object.fromEntries(Object.entries(labels).map(read));
  return {
    tags,
    hasTag: (key, value) => [tags, labels].some((all) => Object.hasOwn(all, key) && all[key] === (value ?? all[key])),
  };
}

export function marksIn(labels: Tags): { key: string; cluster: string; shared: boolean }[] {
  return Object.entries(labels).flatMap(([key, value]) => {
    const prefix = PREFIXES.find((one) => key.startsWith(one) && key !== one);
    return prefix && ["owned", "shared"].includes(value)
      ? { key, cluster: key.slice(prefix.length), shared: value === "shared" }
      : [];
  });
}

export const claimFor = ({ target }: Context, cluster: string, evidence: string): Claim =>
  cluster === target?.infraID ? { by: "us", evidence } : { by: "other", cluster, evidence };

export function claimsOf(context: Context, labels: Tags): Claim[] {
  return marksIn(labels).map(({ key, cluster, shared }) => {
    const evidence = `label ${key}=${labels[key]}`;
    return shared
      ? { by: "shared", cluster: cluster === context.target?.infraID ? undefined : cluster, evidence }
      : claimFor(context, cluster, evidence);
  });
}

/** The clusters that claim it as their own. */
export const ownersIn = ({ target }: Context, claims: readonly Claim[]): string[] =>
  claims.flatMap((claim) => (claim.by === "us" ? (target?.infraID ?? []) : claim.by === "other" ? claim.cluster : []));

export const isOurs = ({ claims }: Pick<Resource, "claims">): boolean => claims.some(({ by }) => by === "us");
