const RANDOM = "[a-z0-9]{5}";
/** Unless it follows an index, only the alphabet of Kubernetes' generateName tells a random end from `worker-proxy`. */
export const NO_WORD = "[bcdfghjklmnpqrstvwxz2456789]{5}";
const INDEX = "(?:0|[1-9][0-9]*)";
/** What follows `<cluster>-` in the name of a machine that the installer or the machine API made. */
const MACHINE = new RegExp(
  `^(.+)-(?:bootstrap|master-${INDEX}|master-${NO_WORD}-${INDEX}|worker-${INDEX}-${RANDOM}|worker-${NO_WORD})$`,
);
const GENERATED = new RegExp(`.-(?:${INDEX}-${RANDOM}|${NO_WORD})$`);

/** Whether it ends as the name of a machine of a MachineSet does, whatever that set is called. */
export function hasGeneratedEnd(name: string): boolean {
  return GENERATED.test(name);
}

/**
 * The cluster for which this machine name was generated, if it was. There is at most one, so `test1-master-master-0`
 * is of `test1-master` and never of `test1`.
 */
export function clusterOfMachine(name: string): string | undefined {
  return MACHINE.exec(name)?.[1];
}
