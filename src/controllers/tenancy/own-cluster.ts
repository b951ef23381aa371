/** Keeps the operator from destroying the cluster that it runs in. */
import { systemClock } from "../../engine/clock.js";
import type { Entry } from "../../engine/report.js";
import type { KubeClient } from "../../kube/client.js";
import { type KubeObject, NODES } from "../../kube/objects.js";
import { clusterOfMachine } from "../../platforms/shared/machine-names.js";

/** Holds "namespace/name" of the Node's Machine, which is named after the cluster even where the Node is not. */
const MACHINE_ANNOTATION = "machine.openshift.io/machine";
const REUSE_MS = 60_000;

interface Node extends KubeObject {
  spec?: { providerID?: string };
  status?: { nodeInfo?: { systemUUID?: string } };
}

export interface OwnNodes {
  /** The IDs by which a cloud knows them, in lower case. */
  readonly ids: ReadonlySet<string>;
  /** The clusters for which their names were generated. */
  readonly clusters: ReadonlySet<string>;
}

/** Callers that ask while a listing is under way share it, and a retry makes do with one of the last minute. */
export function ownNodesReader(client: KubeClient): (isRetry: boolean) => Promise<OwnNodes> {
  let listing: Promise<OwnNodes> | undefined;
  let last: { readonly nodes: OwnNodes; readonly at: number } | undefined;
  return async (isRetry) => {
    if (isRetry && last && systemClock.now() - last.at < REUSE_MS) return last.nodes;
    const nodes = await (listing ??= list(client).finally(() => (listing = undefined)));
    last = { nodes, at: systemClock.now() };
    return nodes;
  };
}

async function list(client: KubeClient): Promise<OwnNodes> {
  const [ids, clusters] = [new Set<string>(), new Set<string>()];
  for await (const { items } of client.pages<Node>(NODES, { pageSize: 100 })) {
    for (const { metadata, spec, status } of items) {
      for (const id of [spec?.providerID?.split("/").at(-1), status?.nodeInfo?.systemUUID]) {
        if (id) ids.add(id.toLowerCase());
      }
      for (const name of [metadata.name.split(".")[0], metadata.annotations?.[MACHINE_ANNOTATION]?.split("/").at(-1)]) {
        const cluster = name && clusterOfMachine(name);
        if (cluster) clusters.add(cluster);
      }
    }
  }
  return { ids, clusters };
}

/** The refusal, if the cluster `infraID`, which owns `owned`, is the operator's. It names no Node to a tenant. */
export function refuseOwnCluster(
  { ids, clusters }: OwnNodes,
  infraID: string | undefined,
  owned: readonly Entry[],
): string | undefined {
  const own = (infraID !== undefined && clusters.has(infraID)) || owned.some(({ id }) => ids.has(id.toLowerCase()));
  return own
    ? "This target owns Nodes of the operator's own cluster, so the run would stop itself halfway. Nothing was changed. Destroy it from another cluster, or with the command line."
    : undefined;
}
