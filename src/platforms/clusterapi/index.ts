/** One Cluster API cluster, as the objects that its management cluster holds. */
import { Failure } from "../../engine/errors.js";
import { type ConnectedPlatform, keyOf } from "../../engine/model.js";
import type { Entry, Remaining } from "../../engine/report.js";
import type { Runtime } from "../../engine/runtime.js";
import type { KubeClient } from "../../kube/client.js";
import { dependentTypes } from "./dependents.js";
import { clusterKind } from "./kinds/cluster.js";
import { memberKind } from "./kinds/member.js";
import { annotation, HELD } from "./marks.js";
import { type ClusterName, isCore, type Summary } from "./objects.js";
import { reasonToRefuse } from "./refusals.js";
import { childrenOf, explainStall } from "./stalls.js";
import { type Listing, Tracker } from "./tracker.js";
import { apiTypes } from "./types.js";

const MOST_BLOCKERS = 25;
/** The order of a report's `remaining`. */
const RANKS = { blocked: 0, cause: 1, held: 2, untouched: 3, litter: 4 };

export interface ClusterApi extends ConnectedPlatform<Promise<Listing>> {
  /** Says what holds each object that was being waited for, and puts the likely causes first. */
  explain(remaining: readonly Remaining[]): Remaining[];
  /** Whether a move's holds were left when it last looked. Only a run lifts them. */
  hasHolds(): boolean;
}

export interface ClusterToDelete {
  readonly name: ClusterName;
  /** The Cluster as the caller found it. One that appears later under its name is left alone. */
  readonly cluster: Summary | undefined;
  readonly skipKinds?: readonly string[];
  /** For the plan of a move: an object as the external cluster will have it. */
  readonly asCopied?: (object: Summary) => Summary;
}

export async function connect(ungated: KubeClient, runtime: Runtime, wanted: ClusterToDelete): Promise<ClusterApi> {
  const { name, cluster, skipKinds = [], asCopied } = wanted;
  if (skipKinds.includes("Cluster")) throw new Failure("Refused", "--skip-kind Cluster leaves nothing to delete.");
  const client = ungated.during(runtime);
  const served = (await apiTypes(client, cluster)).filter(({ namespaced }) => namespaced);
  const installed = served.some((type) => isCore(type, "Cluster"));
  if (!installed) runtime.warn(`Cluster API is not installed in ${client.server}.`);
  const types = installed ? [...served, ...(await dependentTypes(ungated, runtime, name.namespace, served))] : [];
  const tracker = new Tracker(client, runtime, name, types, cluster?.metadata.uid, asCopied);
  return {
    kinds: types.map((type) =>
      isCore(type, "Cluster") ? clusterKind(type, tracker) : memberKind(type, tracker, asCopied !== undefined),
    ),
    context: () => tracker.list(skipKinds),
    place: `namespace ${name.namespace} of ${client.server}`,
    lagMs: 0,
    async review() {
      const reason = reasonToRefuse(tracker.latest);
      if (reason) throw new Failure("Refused", reason);
    },
    explain: (remaining) => explain(tracker, remaining),
    hasHolds: () => [...tracker.latest.members.values()].some(({ object }) => annotation(object, HELD) !== undefined),
  };
}

function explain(tracker: Tracker, remaining: readonly Remaining[]): Remaining[] {
  const { members, cluster } = tracker.latest;
  const byKey = new Map([...members.values()].map((member) => [keyOf(tracker.refOf(member.object)), member]));
  const entries = new Map(remaining.map(({ kind, id, evidence }) => [keyOf({ kind, id }), { kind, id, evidence }]));
  const children = childrenOf(tracker.latest);
  const under = ({ metadata }: Summary): Summary[] => children(metadata.uid);
  const isLeaving = ({ metadata }: Summary): boolean => metadata.deletionTimestamp !== undefined;
  // An owner in between may be gone, so a Cluster waits for more than its own children.
  const causes = [...members.values()]
    .map(({ object }) => object)
    .filter((object) => object !== cluster && isLeaving(object) && !under(object).some(isLeaving));

  const ranked = remaining.map((entry) => {
    const member = byKey.get(keyOf(entry));
    if (member?.fate !== "goes") return { entry, rank: RANKS.litter };
    const { object } = member;
    const underWay = cluster ? isLeaving(cluster) : isLeaving(object);
    if (!underWay) return { entry, rank: RANKS.blocked };
    const holders = object === cluster ? causes : isLeaving(object) ? under(object).filter(isLeaving) : [];
    const blockedBy = holders
      .slice(0, MOST_BLOCKERS)
      .flatMap((holder): Entry | [] => entries.get(keyOf(tracker.refOf(holder))) ?? []);
    const rank = !isLeaving(object) ? RANKS.untouched : holders.length > 0 ? RANKS.held : RANKS.cause;
    return { entry: { ...entry, reason: explainStall(member, under(object)), blockedBy }, rank };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}
