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
