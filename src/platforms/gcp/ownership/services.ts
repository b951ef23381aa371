/** Whose each Service's load balancer is. Its name says nothing, so one of its parts must lead to a cluster. */
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy } from "../../../engine/lists.js";
import { orNone } from "../../shared/listing.js";
import type { Context } from "../context.js";
import { type Item, itemsOf, lastOf } from "../listings/compute.js";
import { BACKEND, FIREWALL, INSTANCE, RULE, TARGET_POOL } from "../listings/types.js";
import { clustersOf } from "./clusters.js";
import { marksIn } from "./labels.js";
import { clusterOfTags, isMachineOf, serviceOf, uidIn, uidOf } from "./names.js";

export interface Proof {
  readonly service: string;
  readonly cluster: string;
  readonly evidence: string;
  /** The part that shows it. It must outlast the others, or a killed run could not find them. */
  readonly witness?: Item;
}

export const clustersByUid = perDiscovery(
  async (context: Context) => new Map([...(await clustersOf(context))].map((one) => [uidOf(one), one])),
);

export const proofsOf = perDiscovery(
  async (context: Context): Promise<(service: string | undefined) => readonly Proof[]> => {
    const { target, memory } = context;
    const [clusters, byUid, instances, ...lists] = await Promise.all([
      clustersOf(context),
      clustersByUid(context),
      ...[INSTANCE, FIREWALL, TARGET_POOL, BACKEND, RULE].map((of) => orNone(itemsOf(context, of))),
    ]);
    const live = new Map(instances?.map((instance) => [instance.path, instance]));

    /** A pool goes on naming an instance that has gone. */
    function clustersOfMember(path: string): string[] {
      const marks = marksIn(live.get(path)?.labels ?? {}).filter(({ shared }) => !shared);
      return marks.length > 0
        ? marks.map(({ cluster }) => cluster)
        : [...clusters].filter((one) => isMachineOf(lastOf(path), one));
    }

    function cluesIn(part: Item): [cluster: string | undefined, evidence: string][] {
      const shared = part.uses.map(lastOf).filter(uidIn);
      return [
        ...(part.of === FIREWALL
          ? [
              [clusterOfTags(part.tags), `the firewall ${part.name} is for its machines alone`] as [
                string | undefined,
                string,
              ],
            ]
          : []),
        ...[...new Set(part.members.flatMap(clustersOfMember))].map((cluster): [string, string] => [
          cluster,
          `the pool ${part.name} has its machines`,
        ]),
        ...shared.map((name): [string | undefined, string] => [
          byUid.get(uidIn(name) ?? ""),
          `${part.name} uses the cluster's ${name}`,
        ]),
      ];
    }

    const proofs: Proof[] = lists.flat().flatMap((witness) => {
      const service = serviceOf(witness);
      // A neighbour's clue counts too, against this cluster.
      return service
        ? cluesIn(witness).flatMap(([cluster, evidence]) =>
            cluster && (target || clusters.has(cluster)) ? { service, cluster, evidence, witness } : [],
          )
        : [];
    });
    for (const { service, cluster, evidence } of proofs)
      if (cluster === target?.infraID && !memory.services.has(service)) memory.services.set(service, evidence);
    const remembered = [...memory.services].map(([service, evidence]) => ({
      service,
      cluster: target?.infraID ?? "",
      evidence,
    }));
    return groupBy<Proof>([...proofs, ...remembered], ({ service }) => service);
  },
);
