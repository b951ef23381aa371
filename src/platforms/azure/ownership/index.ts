/** Whose each resource of a known type is. docs/azure.md gives the reasons. */
import * as z from "zod";
import { perKey } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Claim, Resource } from "../../../engine/model.js";
import { RANDOM_END } from "../../shared/names.js";
import type { Context } from "../context.js";
import { BODY } from "../listings/body.js";
import { type Group, homesOf } from "../listings/groups.js";
import type { Item } from "../listings/items.js";
import { groupPathOf, lastOf, parentOf, partsOf } from "../listings/paths.js";
import {
  ACCOUNT,
  ADDRESS,
  DISK,
  ENDPOINT,
  IMAGE_VERSION,
  LINK_SERVICE,
  NIC,
  PRIVATE_ZONE,
  SNAPSHOT,
  VM,
  ZONE_LINK,
} from "../listings/types.js";
import { refTo } from "../listings/users.js";
import { isGenerated, isMachineOf, isMaster, OLD_ACCOUNT, vmNamedBy } from "./names.js";
import { claimFor, claimsOf, clusterOf, isTarget, valueOf } from "./tags.js";

export const CONTAINERS = { type: `${ACCOUNT.type}/blobServices/containers`, version: ACCOUNT.version };

export type Verdict = Pick<Resource, "claims" | "related" | "obstacle">;

export const containersOf = perKey(async ({ arm }: Context, account: string): Promise<string[]> => {
  const name = z.object({ name: z.string() }).transform((container) => container.name);
  return (
    (await unless("gone", arm.list({ ...CONTAINERS, path: `${account}/blobServices/default/containers` }, name))) ?? []
  );
});

/** A user's zone may begin with the cluster's name too. */
const servesApi = perKey(({ arm }: Context, zone: string) =>
  unless("gone", arm.get({ ...PRIVATE_ZONE, type: `${PRIVATE_ZONE.type}/A`, path: `${zone}/A/api-int` }, BODY)),
);

const doubt = (cause: string, { path }: Item): Verdict => ({
  claims: [],
  related: { reason: `${cause}; az resource delete --ids ${path} removes it` },
});

/** The cluster that the cloud provider has made it for. AKS writes `kubernetes` there. */
function serviceClusterOf({ of, tags }: Item): string | undefined {
  if (of !== ADDRESS && of !== LINK_SERVICE) return undefined;
  return (valueOf(tags, "k8s-azure-cluster-name") ?? valueOf(tags, "kubernetes-cluster-name"))?.toLowerCase();
}

function driverTagOf({ of, tags, name }: Item): string | undefined {
  if (![DISK, SNAPSHOT, ACCOUNT].includes(of)) return undefined;
  if (valueOf(tags, "k8s-azure-created-by") !== undefined) return "k8s-azure-created-by";
  // The in-tree drivers' key, which others use too.
  const maker = valueOf(tags, "created-by");
  if (maker === "kubernetes-azure-dd" || (maker === "azure" && /^f[\da-f]{22}$/.test(name))) return "created-by";
  return valueOf(tags, "storageClassName") === "azurefile-csi" ? "storageClassName" : undefined;
}

/** What a storage driver makes with no tag at all. */
function isOfDriver({ of, name, path, source = "", peers: [vnet = ""] = [] }: Item): boolean {
  if (of === SNAPSHOT)
    return (
      /^snapshot-[\da-f-]{36}$/.test(name) &&
      groupPathOf(source) === groupPathOf(path) &&
      /pvc-[\da-f-]{36}$/.test(source)
    );
  const [zone = "", link] = partsOf(path).names;
  return (
    [PRIVATE_ZONE, ZONE_LINK].includes(of) &&
    zone.startsWith("privatelink.file.") &&
    [undefined, `${lastOf(vnet)}-vnetlink`].includes(link)
  );
}

function partClaims(context: Context, { of, name, path, isCopy, source = "" }: Item): Claim[] {
  if (of === ENDPOINT && name === `${lastOf(source)}-pvtendpoint`)
    return [
      { by: "parent", parent: refTo(context, source), evidence: `the file driver's endpoint for ${lastOf(source)}` },
    ];
  const vm = isCopy ? undefined : vmNamedBy(of, name.toLowerCase());
  const parent =
    of === IMAGE_VERSION ? parentOf(path) : vm && `${groupPathOf(path)}/providers/${VM.type.toLowerCase()}/${vm}`;
  const evidence = `${vm ? "named for the VM" : "a version of the image"} ${lastOf(parent ?? "")}`;
  return parent ? [{ by: "parent", parent: refTo(context, parent), evidence }] : [];
}

/** Of a member of a cluster's group that has no cluster's tag. */
async function ofMember(context: Context, item: Item, { cluster, name: group }: Group): Promise<Verdict> {
  const { of, path } = item;
  const [name, user, driverTag] = [item.name.toLowerCase(), serviceClusterOf(item), driverTagOf(item)];
  const because = (evidence: string): Verdict => ({
    claims: [claimFor(context, cluster ?? "", `${evidence}, in the cluster's group ${group}`)],
  });
  if (cluster === undefined || (user ?? cluster) !== cluster) return { claims: [] };
  if (user) return because(`the cloud provider's tag for ${user}`);
  if (driverTag) return because(`the storage driver's tag ${driverTag}`);
  if (isOfDriver(item)) return because("the name that the storage driver gives");
  if (of === VM && isMachineOf(name, cluster)) {
    const cure = `az tag update --operation merge --tags kubernetes.io_cluster.${cluster}=owned --resource-id ${path}`;
    return {
      ...because("a machine's name"),
      obstacle: `it has no tag, and a name alone does not condemn a VM; if it is the cluster's, run ${cure}`,
    };
  }
  if (item.isCopy) return { claims: [] };
  if (isGenerated(of, name, cluster) && (of !== PRIVATE_ZONE || (await servesApi(context, path))))
    return because("a name that is generated for the cluster");
  if (of === ACCOUNT && OLD_ACCOUNT.test(name) && (await containersOf(context, path)).includes("vhd"))
    return because("the installer's name and its container vhd");
  return { claims: partClaims(context, item) };
}

/** A copy has the tags of its source. Only a MachineSet and a StorageClass can name another group. */
function mayBeCopy(item: Item, cluster: string): boolean {
  const [{ of, isCopy }, name] = [item, item.name.toLowerCase()];
  if (isCopy || of === SNAPSHOT) return true;
  if (![VM, NIC, DISK].includes(of) || driverTagOf(item)) return false;
  return isMaster(name) || !isMachineOf(vmNamedBy(of, name) ?? name, cluster);
}

function ofOutsider(context: Context, item: Item, claims: Claim[]): Verdict {
  const { of, name } = item;
  const cluster = serviceClusterOf(item) ?? context.target?.infraID.toLowerCase() ?? "";
  const named = isGenerated(of, name.toLowerCase(), cluster);
  if (claims.length > 0) {
    if (!mayBeCopy(item, context.target ? cluster : (clusterOf(item.tags) ?? ""))) return { claims };
    const others = claims.filter(({ by }) => by !== "us" && context.target);
    return claims.some(({ by }) => by === "us")
      ? { ...doubt("it has the cluster's tag, but is in another group and may be a copy", item), claims: others }
      : { claims: others };
  }
  if (serviceClusterOf(item) && named && (isTarget(context, cluster) || RANDOM_END.test(cluster)))
    return { claims: [claimFor(context, cluster, `the cloud provider's name and tag for ${cluster}`)] };
  if (isTarget(context, cluster) && (named || serviceClusterOf(item)))
    return doubt(
      `it is in another group, and has only the ${named ? "name" : "tag"} that the cluster would give it`,
      item,
    );
  return { claims: partClaims(context, item) };
}

export async function verdictOn(context: Context, item: Item): Promise<Verdict> {
  const [home, claims] = [(await homesOf(context)).get(groupPathOf(item.path)), claimsOf(context, item.tags)];
  if (!home) return ofOutsider(context, item, claims);
  return claims.length > 0 ? { claims } : ofMember(context, item, home);
}
