/** Works out what must stay: whatever a survivor uses, needs or is made of. */
import type { Discovery } from "./discovery.js";
import type { Naming } from "./errors.js";
import { type Block, type Graph, isDoomed, isOwned, type Node } from "./graph.js";
import { type KeepMarked, type KeepPolicy, reasonToKeep } from "./keep.js";
import { keyOf, type Ref, type Resource } from "./model.js";
import { isCreator } from "./power.js";
import { type Entry, label, labelFirst } from "./report.js";

/** The most blockers named for one resource. It also bounds the work, however many foreign users there are. */
const MOST_BLOCKERS = 25;

export interface HoldPolicy extends KeepPolicy {
  /** Turns off termination or deletion protection on owned resources. Without it they block. */
  readonly liftProtection?: boolean;
  /** Kinds not to list. They are reported as unchecked, and do not stand in the way of success. */
  readonly skipKinds?: readonly string[];
}

/** What a run has settled about single resources, besides what their listings say. */
export interface Verdicts {
  /** The deletions that failed for good, by key. */
  readonly refusals: ReadonlyMap<string, string>;
  kept(node: Node): string | undefined;
  /** Why the run may not delete it. */
  withheld(node: Node): string | undefined;
}

const isLeaving = (node: Node): boolean => node.resource.state === "deleting";

/** Visits `first` and all that they hold, going on past a node only if `enter` says so. */
function spread(first: readonly Node[], enter: (node: Node) => boolean): void {
  const seen = new Set(first);
  for (const node of seen) {
    if (!isLeaving(node) && enter(node)) for (const held of node.holds) seen.add(held);
  }
}

function block(first: readonly Node[], explain: Block["explain"], blocker?: Entry): void {
  spread(first, (node) => {
    if (node.kept || (node.blocked && (!blocker || node.blocked.blockedBy.length >= MOST_BLOCKERS))) return false;
    node.blocked ??= { explain, blockedBy: [] };
    const { blockedBy } = node.blocked;
    const known = blockedBy.some(({ kind, id }) => kind === blocker?.kind && id === blocker.id);
    if (blocker && blocker !== node.entry && !known) blockedBy.push(blocker);
    return !known;
  });
}

const usedByForeign: Block["explain"] = (blockers) =>
  `used by ${labelFirst(blockers)}, which this cluster does not own; move or delete that, then run again`;

/** Marks a resource of ours that cannot be deleted, and all that it holds. */
export function blockOn(node: Node, reason: string): void {
  node.blocked = { explain: () => reason, blockedBy: node.blocked?.blockedBy ?? [] };
  block(node.holds, () => `held by ${label(node.entry)}, which cannot be deleted: ${reason}`, node.entry);
}

/** Sets `kept` on what stays on purpose, and on what that needs. */
export function markKept(nodes: readonly Node[], policy: HoldPolicy & KeepMarked & Naming, verdicts?: Verdicts): void {
  for (const node of nodes) {
    node.kept = node.ownership.verdict === "shared" ? "marked as shared too" : reasonToKeep(node, policy);
  }
  keepNeeded(nodes.filter((node) => node.kept));
  const unexplained = nodes.filter((node) => !node.kept);
  for (const node of unexplained) node.kept = verdicts?.kept(node);
  keepNeeded(unexplained.filter((node) => node.kept));
}

function keepNeeded(roots: readonly Node[]): void {
  for (const root of roots) {
    spread(root.holds, (node) => {
      if (node.kept) return false;
      node.kept = `needed by ${label(root.entry)}, which stays`;
      return true;
    });
  }
}

/** Removing a `shared` mark from a part of something that stays would hand that part to the next run. */
function markShields(graph: Graph, { skipKinds = [] }: HoldPolicy): void {
  const nodes = [...graph.values()];
  if (!nodes.some(({ resource }) => resource.shields)) return;
  const stays = (parent: Ref): boolean => {
    const node = graph.get(keyOf(parent));
    return skipKinds.includes(parent.kind) || (node !== undefined && isOwned(node) && node.kept !== undefined);
  };
  const parentsOf = ({ claims }: Resource): Ref[] =>
    claims.flatMap((claim) => (claim.by === "parent" ? [claim.parent] : []));
  const parentsById = new Map(nodes.map(({ resource }) => [resource.id, parentsOf(resource)]));
  const blind = skipKinds.length > 0 && nodes.some((node) => isOwned(node) && node.kept);
  for (const node of nodes) {
    const { shields } = node.resource;
    if (shields === undefined) continue;
    const parents = parentsById.get(shields);
    if (parents?.some(stays) ?? blind) node.kept ??= `without it, ${shields} could pass for a part of what stays`;
  }
}

function markForeignUsers(nodes: readonly Node[]): void {
  const foreign = nodes.filter((node) => !isOwned(node) && !isLeaving(node) && !node.kept);
  const heldByForeign = new Set(foreign.flatMap((node) => node.holds));
  // Name the workload rather than its interface, unless the interface says whose it is.
  for (const node of foreign) {
    if (!heldByForeign.has(node) || node.ownership.rivals.length > 0) block([node], usedByForeign, node.entry);
  }
  for (const node of foreign) if (!node.blocked) block([node], usedByForeign, node.entry);
}

function markRivals(nodes: readonly Node[]): void {
  for (const node of nodes) {
    for (const { cluster, evidence } of node.ownership.rivals) {
      const reason = `used by cluster ${cluster}; destroy that cluster or remove its claim, then run again`;
      block([node], () => reason, { kind: "cluster", id: cluster, evidence });
    }
  }
}

function obstacleOf({ resource, kind }: Node, policy: HoldPolicy & Naming): string | undefined {
  if (resource.obstacle || !resource.protection) return resource.obstacle;
  if (!kind.unprotect) return `it has ${resource.protection}; turn that off, then run again`;
  return policy.liftProtection
    ? undefined
    : `it has ${resource.protection}; ${policy.optionName("liftProtection")} turns that off`;
}

/** A machine that cannot be stopped would create again whatever was deleted, so it holds everything. */
function markLiveCreators(nodes: readonly Node[], failed: Discovery["failed"]): void {
  const doomed = nodes.filter(isDoomed);
  const unlisted = failed.find(({ kind }) => kind.role === "machine");
  if (unlisted) block(doomed, () => `waits for the machines, since ${unlisted.kind.name} could not be listed`);
  const stuck = nodes.filter((node) => isCreator(node) && node.ownership.verdict === "ours" && node.blocked);
  for (const { entry, blocked } of stuck.slice(0, MOST_BLOCKERS)) {
    const reason = `waits for machine ${label(entry)} to stop: ${blocked?.explain(blocked.blockedBy)}`;
    block(doomed, () => reason, entry);
  }
}

/** Sets `kept` and `blocked` on the graph. */
export function markHolds(
  graph: Graph,
  failed: Discovery["failed"],
  policy: HoldPolicy & Naming,
  verdicts: Verdicts,
): void {
  const nodes = [...graph.values()];
  markKept(nodes, policy, verdicts);
  markShields(graph, policy);
  markForeignUsers(nodes);
  markRivals(nodes);
  for (const node of nodes) {
    if (node.ownership.verdict !== "ours" || node.kept) continue;
    const obstacle = isLeaving(node) ? undefined : obstacleOf(node, policy);
    const reason = verdicts.refusals.get(node.key) ?? verdicts.withheld(node) ?? obstacle;
    if (reason) blockOn(node, reason);
  }
  for (const { kind } of failed) {
    const mayBeUsed = nodes.filter((node) => kind.mayUse?.includes(node.kind.name));
    block(mayBeUsed, () => `may be needed by ${kind.name}, which could not be listed`);
    // What it would take along may be kept or foreign; if spared, it may lose its only evidence.
    const takers = nodes.filter((node) => isOwned(node) && node.resource.takes?.some((ref) => ref.kind === kind.name));
    block(takers, () => `a deletion would take ${kind.name} along, which could not be listed`);
  }
  markLiveCreators(nodes, failed);
}
