/** Whose each resource of Compute Engine is. docs/gcp.md gives the reasons. */
import type { Claim, Resource } from "../../../engine/model.js";
import { partition } from "../../../engine/lists.js";
import { orNone } from "../../shared/listing.js";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Context } from "../context.js";
import { type Item, itemsOf, refTo } from "../listings/compute.js";
import { DISK, INSTANCE, NETWORK, ROUTE, ROUTER, SNAPSHOT, SUBNET } from "../listings/types.js";
import { clustersOf } from "./clusters.js";
import { claimFor, claimsOf, isOurs } from "./labels.js";
import {
  clusterOfTags,
  clustersNamedBy,
  hasNetworkOf,
  isMachineOf,
  looksLike,
  mayBeShared,
  serviceOf,
  uidIn,
} from "./names.js";
import { clustersByUid, proofsOf } from "./services.js";

/** Without `--extra-create-metadata`, which OpenShift does not give its snapshotter, the driver writes a sentence. */
const OF_DRIVER =
  /^[\w ]+ created by GCE-PD CSI Driver$|"storage\.gke\.io\/created-by": ?"pd\.csi\.storage\.gke\.io"|"kubernetes\.io\/created-for\/pv\/name"/;
/** Velero, for one, copies a disk's description to its snapshot. */
const OF_DISK = /"kubernetes\.io\/created-for\/pvc?\/|"velero\.io\//;
const IN_TREE = /^(.{1,22})-pvc-[\da-f-]{36}$/;

export type Verdict = Pick<Resource, "claims" | "related">;

export function doubt({ of, path }: Item, cause: string, to?: NonNullable<Resource["related"]>["to"]): Verdict {
  const command =
    of === NETWORK
      ? "networks"
      : of.kind === "gcp:subnet"
        ? "networks subnets"
        : of.kind === "gcp:firewall"
          ? "firewall-rules"
          : of.collection.replace(/[A-Z]/g, "-$&").toLowerCase();
  return {
    claims: [],
    related: {
      reason: `${cause}; gcloud compute ${command} delete https://www.googleapis.com/compute/v1/${path} removes it`,
      to,
    },
  };
}

const disksByPath = perDiscovery(
  async (context: Context) => new Map((await orNone(itemsOf(context, DISK))).map((disk) => [disk.path, disk])),
);

/** A snapshot, or an image that stands for one. A schedule copies a disk's labels, so those prove nothing here. */
async function ofSnapshot(context: Context, item: Item, [path, uid]: NonNullable<Item["source"]>): Promise<Verdict> {
  const parent = refTo(context, path);
  const isSame = (await disksByPath(context)).get(path)?.uid === uid || context.memory.disks.has(uid);
  const marks = claimsOf(context, item.labels);
  const labelled = isOurs({ claims: marks });
  const isHandedOver = context.target !== undefined && marks.some(({ by }) => by !== "us");
  if (isHandedOver) return { claims: marks.filter(({ by }) => by !== "us") };
  if (isSame && OF_DRIVER.test(item.description) && !OF_DISK.test(item.description))
    return { claims: [{ by: "parent", parent, evidence: `the CSI driver made it from ${parent.id}` }] };
  if (!isSame && !labelled) return { claims: [] };
  return doubt(
    item,
    `it is of the disk ${parent.id}, but nothing proves that the CSI driver made it`,
    labelled ? undefined : [parent],
  );
}

async function ofDisk(context: Context, item: Item, clusters: ReadonlySet<string>): Promise<Claim[]> {
  const { name, path, isCopy, description } = item;
  const [, stem] = OF_DRIVER.test(description) ? (IN_TREE.exec(name) ?? []) : [];
  const evidenceFor = (cluster: string): string | false =>
    (isMachineOf(name, cluster) && !isCopy && "named for one of the cluster's machines") ||
    // A stem that ends within the infraID fits a neighbour too.
    (stem === `${cluster}-dynamic`.slice(0, 22) && cluster.length < 22 && `a volume named ${stem}-pvc-*`);
  const claims = [...clusters].flatMap((cluster) =>
    [evidenceFor(cluster) || []].flat().map((evidence) => claimFor(context, cluster, evidence)),
  );
  const parent = refTo(context, path.replace("/disks/", "/instances/"));
  return claims.length > 0 || isCopy ? claims : [{ by: "parent", parent, evidence: `the boot disk of ${name}` }];
}

async function byName(context: Context, item: Item): Promise<Claim[]> {
  const { of, name, tags } = item;
  const clusters = await clustersOf(context);
  if (of === DISK) return ofDisk(context, item, clusters);
  if (of === INSTANCE) {
    const tagged = tags
      .flatMap((tag) => clusterOfTags([tag]) ?? [])
      .find((one) => clusters.has(one) && isMachineOf(name, one));
    return tagged ? [claimFor(context, tagged, "a machine's name, and the cluster's network tag")] : [];
  }
  const [service, uid] = [serviceOf(item), mayBeShared(item) ? uidIn(name) : undefined];
  if (service) {
    const proofs = partition((await proofsOf(context))(service), ({ cluster }) => cluster);
    return proofs.map(([{ cluster, evidence }]) =>
      claimFor(context, cluster, `part of a Service's load balancer: ${evidence}`),
    );
  }
  const sharer = uid && (await clustersByUid(context)).get(uid);
  if (sharer) return [claimFor(context, sharer, `the cloud provider's name for ${sharer}`)];
  // Whoever brings a network may name its parts for the cluster too. Only Hive adds a subnet to such a one.
  const isBrought = (cluster: string): boolean =>
    [SUBNET, ROUTER].includes(of) && name !== `${cluster}-psc` && !hasNetworkOf(item.uses, context.project, cluster);
  return clustersNamedBy(item).flatMap((cluster) =>
    clusters.has(cluster) && !isBrought(cluster) ? claimFor(context, cluster, `named ${name}`) : [],
  );
}

export async function verdictOn(context: Context, item: Item): Promise<Verdict> {
  const { of, name, labels, source, isCopy, description } = item;
  const cluster = context.target?.infraID;
  if (of !== DISK && source) return ofSnapshot(context, item, source);
  if (of === SNAPSHOT || of === ROUTE) return { claims: [] };
  const marks = claimsOf(context, labels);
  // A copy has the labels of its source.
  const copied = isCopy && !OF_DRIVER.test(description) && marks.length > 0;
  if (copied)
    return isOurs({ claims: marks }) ? doubt(item, "it has the cluster's label, but is a copy") : { claims: [] };
  const claims = marks.length > 0 ? marks : await byName(context, item);
  if (of === DISK && isOurs({ claims })) context.memory.disks.add(item.uid);
  if (cluster === undefined || claims.some(({ by }) => by !== "parent")) return { claims };
  if (serviceOf(item) && context.target?.firewallRulesManagement === "Unmanaged")
    return doubt(item, "it is of a Service's load balancer that leads to no cluster, and no firewall is read");
  const [, stem] = IN_TREE.exec(name) ?? [];
  const alike = looksLike(name, cluster) || (of === DISK && stem === `${cluster}-dynamic`.slice(0, 22));
  return alike
    ? { ...doubt(item, "it is named for the cluster, but nothing proves that the cluster made it"), claims }
    : { claims };
}
