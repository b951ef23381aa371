import { clusterOfMachine } from "../machine-names.js";

/** The cluster that a volume of this name belongs to, were it in that cluster's pool or in `default`. */
export function clusterOfVolume(name: string): string | undefined {
  const common = /^(.+)-(?:base|(?:bootstrap|master|worker)\.ign)$/.exec(name);
  return common?.[1] ?? clusterOfMachine(name.replace(/(\.ignition|_cloud-init)$/, ""));
}
