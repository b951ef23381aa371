/** libvirt has no tags. The evidence is a name that the installer or the machine API generates for one cluster. */
import { perDiscovery } from "../../engine/discovery.js";
import type { Claim } from "../../engine/model.js";
import { clusterOfMachine } from "../machine-names.js";
import type { Context } from "./context.js";
import { listDomains } from "./listings/domains.js";
import { listNetworks } from "./listings/networks.js";
import { listPools, listVolumes, type Pool } from "./listings/storage.js";
import { clusterOfVolume } from "./volume-names.js";

/** The pool and the network that libvirt comes with, which no cluster owns, whatever it is called. */
export const DEFAULT = "default";

/** An infraID's random end. One without a digit may be a word, as in `lab-https`. */
const INFRA_ID = /.-(?=.{0,4}\d)[bcdfghjklmnpqrstvwxz2456789]{5}$/;

/** Whether a network or pool of this name is the cluster's. */
export function isOwnName({ cluster }: Context, name: string): boolean {
  return name === cluster && name !== DEFAULT;
}

/** The installer makes directory pools only; deleting another type would wipe a disk or a volume group. */
export function isOwnPool(context: Context, { id, type }: Pool): boolean {
  return isOwnName(context, id) && type === "dir";
}

/** The names that something beyond a bare `NAME` or `NAME-base` shows to be a cluster's. */
const provenClusters = perDiscovery(async (context: Context) => {
  const [domains, networks, pools, volumes] = await Promise.all([
    listDomains(context),
    listNetworks(context),
    listPools(context),
    listVolumes(context),
  ]);
  const servesApi = (id: string, name: string): boolean => name.startsWith("api-int.") || name.startsWith(`${id}-api`);
  return new Set([
    ...domains.map(({ id }) => clusterOfMachine(id)),
    ...volumes.filter(({ name }) => !name.endsWith("-base")).map(({ name }) => clusterOfVolume(name)),
    ...pools.filter(({ id, path }) => path.endsWith(`/openshift-images/${id}`)).map(({ id }) => id),
    ...networks
      .filter(({ id, dnsHosts }) => dnsHosts.some(({ names }) => names.some((name) => servesApi(id, name))))
      .map(({ id }) => id),
  ]);
});

/** Whether this is the name of the cluster, or in a survey of any cluster. Anybody may call a network `lab`. */
export async function isCluster(context: Context, name: string): Promise<boolean> {
  if (context.cluster !== undefined) return name === context.cluster;
  return name !== DEFAULT && (INFRA_ID.test(name) || (await provenClusters(context)).has(name));
}

/** The claim of a name that was generated for `cluster`. */
export function claimsOfName(context: Context, cluster: string | undefined, name: string): Claim[] {
  if (cluster === undefined) return [];
  const evidence = `name generated for cluster ${cluster}`;
  if (cluster !== context.cluster) return [{ by: "other", cluster, evidence }];
  const inScope = context.scope === "cluster" || name.startsWith(`${cluster}-bootstrap`);
  return inScope ? [{ by: "us", evidence }] : [];
}

/** The claim of a network or pool, which is named as its cluster is. */
export async function claimsOfBareName(context: Context, name: string): Promise<Claim[]> {
  return name !== DEFAULT && (await isCluster(context, name)) ? claimsOfName(context, name, name) : [];
}
