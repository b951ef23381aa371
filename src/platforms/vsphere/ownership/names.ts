/** The names that the installer, the machine API and the CSI operator give. */
import { clusterOfMachine, hasGeneratedEnd, NO_WORD } from "../../shared/machine-names.js";

const RANDOM_START = new RegExp(`^${NO_WORD}-`);

export const clusterOfCategory = (name: string): string | undefined => /^openshift-(.+)$/.exec(name)?.[1];
export const clusterOfPolicy = (name: string): string | undefined => /^openshift-storage-policy-(.+)$/.exec(name)?.[1];

/** The longest of these infraIDs that is the name, or begins it with a dash. */
export function bestFit(name: string, clusters: ReadonlySet<string>): string | undefined {
  const words = name.split("-");
  return words.map((_, cut) => words.slice(0, words.length - cut).join("-")).find((start) => clusters.has(start));
}

/** Whether a name that begins with `cluster` may be of a longer infraID, which has lost its category. */
export const mayBeOfLonger = (name: string, cluster: string): boolean =>
  RANDOM_START.test(name.slice(cluster.length + 1));

/** Whether a name that `cluster` fits best is that of one of its machines or templates. */
export function isGenerated(name: string, cluster: string): boolean {
  const [maker, rest] = [clusterOfMachine(name), name.slice(cluster.length + 1)];
  if (maker !== undefined) return maker === cluster;
  return !mayBeOfLonger(name, cluster) && (/^rhcos(-|$)/.test(rest) || hasGeneratedEnd(rest));
}
