/** The states in which a Cluster must not be deleted. */
import { annotation, isCompleteCopy, MOVED_FROM, MOVING_TO } from "./marks.js";
import { goingOf, type Membership } from "./members.js";
import { describe, GROUP, PAUSED, type Summary } from "./objects.js";

const KEEP = "teardown.dev/keep";

/** The start of a kubectl command about this Cluster. */
export function kubectl(verb: string, { metadata }: Summary): string {
  return `kubectl ${verb} -n ${metadata.namespace} clusters.${GROUP} ${metadata.name}`;
}

export function unpauseCommand(cluster: Summary): string {
  return `${kubectl("patch", cluster)} --type merge -p '{"spec":{"paused":false}}'`;
}

export function reasonToRefuse(membership: Membership): string | undefined {
  const { cluster, conflicts } = membership;
  if (!cluster) return undefined;
  const pause = pauseOf(cluster);
  if (pause || cluster.metadata.deletionTimestamp) return pause;
  const kept = goingOf(membership)
    .filter((object) => (object.metadata.labels?.[KEEP] ?? annotation(object, KEEP)) !== undefined)
    .map((object) => `${describe(object)}, which is marked ${KEEP}`);
  const [first, ...others] = [...conflicts, ...kept];
  const more = others.length > 0 ? ` (and ${others.length} more)` : "";
  return first && `Deleting ${describe(cluster)} would delete ${first}${more}. Nothing was changed.`;
}

function pauseOf(cluster: Summary): string | undefined {
  if (annotation(cluster, MOVED_FROM) !== undefined && !isCompleteCopy(cluster)) {
    return `${describe(cluster)} is an incomplete copy from a move. Nothing was changed. Run the command against its source again.`;
  }
  const byMove = isCompleteCopy(cluster) || annotation(cluster, MOVING_TO) !== undefined;
  const paused = (how: string, command: string): string =>
    `${describe(cluster)} is paused by ${how}, so its controllers would delete nothing. Nothing was changed. Unless another management cluster has taken it over, unpause it: ${command}`;
  if (annotation(cluster, PAUSED) !== undefined)
    return paused(`the annotation ${PAUSED}`, `${kubectl("annotate", cluster)} ${PAUSED}-`);
  return cluster.paused && !byMove ? paused("spec.paused", unpauseCommand(cluster)) : undefined;
}
