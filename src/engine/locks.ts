/** The locks and checks that refuse a run before its first write. */
import { cascadeOf } from "./cascade.js";
import { Failure, type Naming } from "./errors.js";
import type { Plan } from "./events.js";
import { type Graph, isDoomed, isOwned } from "./graph.js";
import { type ConnectedPlatform, isTagged, keyOf, type Permissions, type Resource, tagInAnyCase } from "./model.js";
import { counted, describe, firstOf, type Unchecked } from "./report.js";

export const PROTECT_TAG = "teardown.dev/protect";

export interface AccountPolicy {
  /** Refuses if the credentials belong to another account or project. */
  readonly expectAccount?: string;
  /** Refuses in any of these accounts or projects. */
  readonly denyAccounts?: readonly string[];
}

/** Consoles show an account's ID with dashes, and YAML and spreadsheets drop its leading zeros. */
const bare = (account: string): string => account.replaceAll("-", "").replace(/^0+/, "").toLowerCase();

/** A UUID or a host may be typed in capitals. */
export const isAccount = (given: string, account = ""): boolean => given.toLowerCase() === account.toLowerCase();

/** The account of this place that is on the list, if one is. */
export function deniedAmong(
  { account, otherAccounts = [] }: ConnectedPlatform,
  denyAccounts: readonly string[] = [],
): string | undefined {
  return [account ?? [], otherAccounts].flat().find((one) => denyAccounts.map(bare).includes(bare(one)));
}

export function checkAccount(platform: ConnectedPlatform, { expectAccount, denyAccounts }: AccountPolicy): void {
  const { account, place } = platform;
  const denied = deniedAmong(platform, denyAccounts);
  const cause =
    (denied !== undefined && `Account ${denied} is on the list of denied accounts, and this run is in ${place}`) ||
    (expectAccount !== undefined &&
      !isAccount(expectAccount, account) &&
      `Expected account ${expectAccount}, but this is ${place}`);
  if (cause) throw new Failure("Refused", `${cause}. Nothing was changed.`);
}

/** The tag counts in any letter case, and with any value. */
export const isLock = (resource: Resource): boolean =>
  Boolean(resource.locked || isTagged(resource, PROTECT_TAG) || tagInAnyCase(resource, PROTECT_TAG));

/** Why the cluster is locked, if it is: by one of its resources, or by what would go along with one. */
export function lockIn(graph: Graph): string | undefined {
  const owned = [...graph.values()].filter(isOwned);
  const parts = owned.flatMap(({ resource }) => resource.mayTake ?? []).flatMap((ref) => graph.get(keyOf(ref)) ?? []);
  const locks = [...new Set([...owned, ...parts])].filter(({ resource }) => isLock(resource));
  if (locks.length === 0) return undefined;
  const where = firstOf(locks, 3, ({ entry }) => describe(entry));
  return `The cluster is locked by ${PROTECT_TAG} on ${where}. No option lifts that; remove the tag, then run again.`;
}

export function unseenLocks(unchecked: readonly Unchecked[]): string {
  return `A ${PROTECT_TAG} lock on ${firstOf(unchecked, 5, ({ kind }) => kind)} would go unseen, since that was not listed.`;
}

/** Why a plan is not clean, if it is not. */
export function blemishOf({ remaining, unchecked }: Plan, { optionName }: Naming): string | undefined {
  const flaws = [
    remaining.length > 0 && `${counted(remaining.length, "resource")} would be blocked`,
    unchecked.length > 0 && `${counted(unchecked.length, "kind")} would go unchecked`,
  ].filter(Boolean);
  return flaws.length > 0 ? `${optionName("requireClean")} is set, and ${flaws.join(" and ")}.` : undefined;
}

export async function permissionsFor(
  platform: ConnectedPlatform,
  { graph, context }: { readonly graph: Graph; readonly context: unknown },
  skipKinds: readonly string[],
): Promise<Permissions> {
  const intents = [...graph.values()]
    .filter((node) => isDoomed(node) && !node.resource.state && !node.taken)
    .map((node) => ({ ...node, survivors: cascadeOf(node, graph, skipKinds)[0]?.survivors ?? [] }));
  if (intents.length === 0) return { lacking: [], unknown: [] };
  if (platform.checkPermissions) return platform.checkPermissions(context, intents);
  const kinds = [...new Set(intents.map(({ kind }) => kind.name))].sort();
  const reason = "this platform has no way to ask what a caller may do";
  return { lacking: [], unknown: kinds.map((kind) => ({ action: `delete ${kind}`, kinds: [kind], reason })) };
}

export function lackOf({ lacking }: Permissions): string | undefined {
  const actions = [...new Set(lacking.map(({ action }) => action))];
  if (actions.length === 0) return undefined;
  return `The credentials lack ${counted(actions.length, "action")} that this plan needs: ${actions.join(", ")}.`;
}
