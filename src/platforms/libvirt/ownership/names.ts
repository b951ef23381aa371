import { clusterOfMachine } from "../../shared/machine-names.js";

/** The machine API names a machine's disk as the machine, and its Ignition or cloud-init data after it. */
export function machineOfVolume(name: string): string {
  return name.replace(/(\.ignition|_cloud-init)$/, "");
}

/** The cluster that a volume of this name belongs to, were it in that cluster's pool or in `default`. */
export function clusterOfVolume(name: string): string | undefined {
  const common = /^(.+)-(?:base|(?:bootstrap|master|worker)\.ign)$/.exec(name);
  return common?.[1] ?? clusterOfMachine(machineOfVolume(name));
}
