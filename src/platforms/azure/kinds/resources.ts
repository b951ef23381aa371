/** A kind for each known type. */
import { perKey } from "../../../engine/discovery.js";
import { inParallel } from "../../../engine/parallel.js";
import { type AzureKind, type Context, type Found, GROUP } from "../context.js";
import { homesOf } from "../listings/groups.js";
import { type Item, itemsOf } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { groupPathOf, parentOf, partsOf } from "../listings/paths.js";
import { ACCOUNT, NIC, type ResourceType, TYPES } from "../listings/types.js";
import { refsTo, refTo, usersAt } from "../listings/users.js";
import { verdictOn } from "../ownership/index.js";
import { asTags, backupOf, isWanted, pvcOf } from "../ownership/tags.js";
import { addTag, DELETIONS_AT_ONCE, poll, remove } from "./deletion.js";

/** Azure keeps an interface for its VM for three minutes more, and refuses a parent for some time after its last child. */
const RESERVATION_MS = 240_000;

/** Whether it can turn out to be the cluster's, or in a survey any cluster's. */
export const mayBeOwn = (context: Context, { claims }: Found<unknown>): boolean =>
  isWanted(context, claims) || claims.some(({ by }) => by === "parent");

async function describe(context: Context, item: Item): Promise<Found<Item>> {
  const { of, path, name, tags, usage, sizeBytes, createdAt } = item;
  const [verdict, homes, locks] = await Promise.all([verdictOn(context, item), homesOf(context), locksOf(context)]);
  const home = homes.get(groupPathOf(path));
  const whole = [
    ...(home ? [{ kind: GROUP, id: partsOf(path).group }] : []),
    ...(of.parent ? [refTo(context, parentOf(path))] : []),
  ];
  return {
    ...verdict,
    id: refTo(context, path).id,
    name,
    aliases: of === ACCOUNT ? [path, name] : [path],
    ...asTags(tags),
    uses: [...refsTo(context, item.uses), ...whole],
    needs: refsTo(context, item.needs),
    state: item.deleting ? "deleting" : undefined,
    obstacle: verdict.obstacle ?? locks.against(path),
    backup: of.category === "data" ? backupOf(tags) : undefined,
    bootDisk: item.isSystemDisk && /_osdisk$/i.test(name),
    pvc: pvcOf(tags),
    usage,
    sizeBytes,
    createdAt,
    data: item,
  };
}

/** With their owners, but not yet their users, which would make one listing wait for another. */
export const describedOf = perKey(async (context: Context, of: ResourceType): Promise<Found<Item>[]> => {
  const [items] = await Promise.all([itemsOf(context, of), locksOf(context)]);
  return inParallel(
    items.filter(({ madeFor }) => !madeFor),
    (item) => describe(context, item),
  );
});

export const ownOf = async (context: Context, of: ResourceType): Promise<Found<Item>[]> =>
  (await describedOf(context, of)).filter(({ claims }) => isWanted(context, claims));

export async function withUsers(context: Context, found: Found<Item>): Promise<Found<Item>> {
  const { usedBy, neededBy, of } = found.data;
  // A foreign interface is followed too, so that a blocker is named by its VM.
  if (!mayBeOwn(context, found) && of !== NIC) return found;
  return { ...found, usedBy: await usersAt(context, usedBy), neededBy: await usersAt(context, neededBy) };
}

export function kindOf(of: ResourceType): AzureKind<Item> {
  return {
    name: of.kind,
    category: of.category,
    mayUse: of.mayUse?.map((kind) => `azure:${kind}`),
    concurrency: DELETIONS_AT_ONCE,
    patienceMs: of === NIC || TYPES.some(({ parent }) => parent === of) ? RESERVATION_MS : undefined,
    list: async (context) => inParallel(await describedOf(context, of), (found) => withUsers(context, found)),
    remove,
    poll,
    addTag,
  };
}

/** The kind of a type, with something added to its listing. */
export function refined(
  of: ResourceType,
  refine: (context: Context, found: Found<Item>[]) => Promise<Found<Item>[]>,
): AzureKind<Item> {
  const kind = kindOf(of);
  return { ...kind, list: async (context) => refine(context, await kind.list(context)) };
}

/** Stands for something that no listing has, so that it can be named or spared. */
export const mention = (
  context: Context,
  of: ResourceType,
  path: string,
  related: Found<Item>["related"],
): Found<Item> => ({
  id: refTo(context, path).id,
  claims: [],
  related,
  data: { ...of, of, path, name: "", tags: {}, deleting: false },
});
