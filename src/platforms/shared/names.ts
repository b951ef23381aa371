/** A cluster's names. Files from 2018 have no `infraID`, and a bare tag filter may give none of them. */
export interface ClusterNames {
  readonly infraID?: string;
  readonly clusterName?: string;
  readonly clusterID?: string;
}

export const CLUSTER_NAMES: readonly string[] = [
  "infraID",
  "clusterName",
  "clusterID",
] satisfies (keyof ClusterNames)[];

/** The installer makes an infraID of the cluster's name and this end of five random characters. */
export const RANDOM_END = /-[a-z0-9]{5}$/;

/** Whether the installer could have made the infraID of this cluster name. */
export function isNameOf(name: string, infraID: string): boolean {
  const stem = name.replace(/[.-]+/g, "-").slice(0, 21).replace(/-$/, "");
  return stem === infraID.replace(RANDOM_END, "");
}

/** Whether a domain begins with such a name. */
export const isDomainOf = (domain: string, infraID: string): boolean =>
  domain.split(".").some((_, count, labels) => isNameOf(labels.slice(0, count).join("."), infraID));
