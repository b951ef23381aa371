/** What follows `<cluster>-` in the name of a machine that the installer or the machine API made. */
const RANDOM = "[bcdfghjklmnpqrstvwxz2456789]{5}"; // the alphabet of Kubernetes' generateName
const INDEX = "(?:0|[1-9][0-9]*)";
const MACHINE = new RegExp(
  `^(.+)-(?:bootstrap|master-${INDEX}|master-${RANDOM}-${INDEX}|worker-${INDEX}-${RANDOM}|worker-${RANDOM})$`,
);

/**
 * The cluster for which this machine name was generated, if it was. There is at most one, so `test1-master-master-0`
 * is of `test1-master` and never of `test1`.
 */
export function clusterOfMachine(name: string): string | undefined {
  return MACHINE.exec(name)?.[1];
}
