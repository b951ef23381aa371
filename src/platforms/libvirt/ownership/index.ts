/** libvirt has no tags. The evidence is a name that the installer or the machine API generates for one cluster. */

import { perDiscovery } from "../../../engine/discovery.js";
import type { Claim, Resource } from "../../../engine/model.js";
import { listEach } from "../../shared/listing.js";
import { clusterOfMachine, hasGeneratedEnd, NO_WORD } from "../../shared/machine-names.js";
import type { Context } from "../context.js";
import { listDomains } from "../listings/domains.js";
import { listNetworks, type Network } from "../listings/networks.js";
import { listPools, listVolumes, type Pool } from "../listings/storage.js";
import { clusterOfVolume, machineOfVolume } from "./names.js";

/** The pool and the network that libvirt comes with, which no cluster owns, whatever it is called. */
export const DEFAULT = "default";

const INFRA_ID_END = new RegExp(`.-${NO_WORD}$`);

/** A random end without a digit may be a word, as in `lab-https`. */
export const isInfraID = (name: string): boolean => INFRA_ID_END.test(name) && /\d/.test(name.slice(-5));

const isWorker = (name: string): boolean => /-worker-(\d+-)?\w{5}$/.test(machineOfVolume(name));

/** Whether a network or pool of this name is the cluster's. */
export function isOwnName({ cluster }: Context, name: string): boolean {
  return name === cluster && name !== DEFAULT;
}

/** The installer makes directory pools only; deleting another type would wipe a disk or a volume group. */
export function isOwnPool(context: Context, { id, type }: Pool): boolean {
  return isOwnName(context, id) && type === "dir";
}

/** A pool that was pointed at some other folder says nothing about that folder, or the files there. */
export function hasOwnFolder({ id, path }: Pool): boolean {
  return path.endsWith(`/${id}`);
}

/** Whether this is a pool in which the installer puts that cluster's volumes. */
export function isHomeOf(cluster: string | undefined, { id }: Pool): boolean {
  return id === cluster || id === DEFAULT;
}

/** Whether `cluster` may have named this for a MachineSet `gpu-worker`, though it reads as a worker of `cluster-gpu`. */
export function mayBeOfSet(cluster: string, name: string): boolean {
  return isWorker(name) && clusterOfVolume(name)?.startsWith(`${cluster}-`) === true;
}

function servesApi({ id, dnsHosts }: Network): boolean {
  const isApi = (name: string): boolean => name.startsWith("api-int.") || `${name}.`.startsWith(`${id}-api.`);
  return dnsHosts.some(({ names }) => names.some(isApi));
}

/**
 * `named`: whatever a machine or its disk is named for, unless it has nothing but workers. People call their own
 * machines `k8s-master-0` too, so `proven` are only those with a trace that the installer or the machine API alone leaves.
 */
const clustersOnHost = perDiscovery(async (context: Context) => {
  const [domains, networks, pools, volumes] = await listEach(
    context,
    listDomains,
    listNetworks,
    listPools,
    listVolumes,
  );
  const names = [
    ...domains.map(({ id }) => clusterOfMachine(id)),
    ...volumes.map(({ name }) => clusterOfMachine(machineOfVolume(name))),
  ];
  const isIgnition = (name: string): boolean =>
    name.endsWith(".ign") || (name.endsWith(".ignition") && hasGeneratedEnd(machineOfVolume(name)));
  const proven = new Set([
    ...domains.map(({ id }) => clusterOfMachine(id)).filter((name = "") => INFRA_ID_END.test(name)),
    ...volumes
      .filter(({ name, pool }) => isIgnition(name) && isHomeOf(clusterOfVolume(name), pool))
      .map(({ name }) => clusterOfVolume(name)),
    ...pools.filter(({ id, path }) => path.endsWith(`/openshift-images/${id}`)).map(({ id }) => id),
    ...networks.filter(servesApi).map(({ id }) => id),
  ]);
  const installed = new Set([
    ...[...domains.map(({ id }) => id), ...volumes.map(({ name }) => name)]
      .filter((name) => !isWorker(name))
      .map(clusterOfVolume),
    ...[...networks, ...pools].map(({ id }) => id),
  ]);
  return {
    proven,
    named: new Set([...names, ...proven].filter((name = "") => installed.has(name) || isInfraID(name))),
  };
});

/** Whether this is the name of a cluster. Only a survey looks for proof. */
export async function isCluster(context: Context, name: string): Promise<boolean> {
  if (name === context.cluster || isInfraID(name)) return true;
  return context.cluster === undefined && name !== DEFAULT && (await clustersOnHost(context)).proven.has(name);
}

/** Whether some cluster other than `cluster` has as good a right to this name. The longest beginning counts. */
export async function fitsAnother(context: Context, cluster: string, name: string): Promise<boolean> {
  const generatedFor = clusterOfVolume(name);
  if (generatedFor !== undefined && !mayBeOfSet(cluster, name)) return generatedFor !== cluster;
  const { named } = await clustersOnHost(context);
  const words = name.split("-", 32);
  const beginnings = words.map((_, last) => words.slice(0, last + 1).join("-")).reverse();
  const longest = beginnings.find((one) => one === cluster || named.has(one));
  return longest === undefined ? beginnings.slice(1).some(isInfraID) : longest !== cluster;
}

/** The claim of something called `name` that was made for `cluster`. */
export async function claimsOfName(
  context: Context,
  cluster: string | undefined,
  name: string,
  evidence = `name generated for cluster ${cluster}`,
): Promise<Claim[]> {
  if (cluster === undefined || !(await isCluster(context, cluster))) return [];
  if (cluster !== context.cluster) return [{ by: "other", cluster, evidence }];
  const inScope = context.scope === "cluster" || machineOfVolume(name).replace(/\.ign$/, "") === `${cluster}-bootstrap`;
  return inScope ? [{ by: "us", evidence }] : [];
}

/** The claim of a network or pool, which is named as its cluster is. */
export async function claimsOfBareName(context: Context, name: string): Promise<Claim[]> {
  return name === DEFAULT ? [] : claimsOfName(context, name, name);
}

/**
 * Names what is called after the cluster without being provably its. After a short name such as `test` that takes
 * more: the rest must look generated too. `command` removes it.
 */
export async function lookAlike(context: Context, name: string, command: string): Promise<Resource["related"]> {
  const { cluster, scope } = context;
  if (cluster === undefined || cluster === DEFAULT || scope !== "cluster" || !name.startsWith(cluster))
    return undefined;
  const rest = name.slice(cluster.length);
  const likely = INFRA_ID_END.test(cluster)
    ? /^($|[-._])/.test(rest)
    : /^($|-(base|bootstrap|master[-.]\w+|worker[-.]\w+)\b)/.test(rest) ||
      (rest.startsWith("-") && hasGeneratedEnd(machineOfVolume(name)));
  if (!likely || (await fitsAnother(context, cluster, name))) return undefined;
  return { reason: `it is named after the cluster, which does not prove it the cluster's; "${command}" removes it` };
}
