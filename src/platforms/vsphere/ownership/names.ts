/** The names that the installer, the machine API and the CSI operator give. */
import { clusterOfMachine, NO_WORD } from "../../shared/machine-names.js";

const RANDOM_START = new RegExp(`^${NO_WORD}-`);
const MACHINE = new RegExp(`^(bootstrap|master-(${NO_WORD}-)?\\d+|(?!master-).+-${NO_WORD})$`);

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

/** Whether a name that `cluster` fits best is that of one of its machines. A user's `master-0-clone` is not. */
export function isGenerated(name: string, cluster: string): boolean {
  return (
    MACHINE.test(name.slice(cluster.length + 1)) &&
    (clusterOfMachine(name) ?? cluster) === cluster &&
    !mayBeOfLonger(name, cluster)
  );
}

export function isImage(name: string, cluster: string): boolean {
  return /^rhcos(-|$)/.test(name.slice(cluster.length + 1));
}
