/** What a machine needs of its network without linking to it, and what a load balancer serves. */
import { groupBy, pluck } from "../../../engine/lists.js";
import { inParallel } from "../../../engine/parallel.js";
import { ifListed, orNone } from "../../shared/listing.js";
import type { Context, Found, GcpKind } from "../context.js";
import { type Item, itemsOf, membersOf, refsTo } from "../listings/compute.js";
import {
  BACKEND,
  type ComputeType,
  FIREWALL,
  GROUP,
  INSTANCE,
  NETWORK,
  PROXY,
  ROUTE,
  ROUTER,
  RULE,
  TARGET_POOL,
  typeAt,
} from "../listings/types.js";
import { isOurs } from "../ownership/labels.js";
import { existing, kindOf } from "./compute.js";
import { sharesOf } from "./filestore.js";

/** Each is needed by the instances on its network of which `serves` says so. */
const serving = (of: ComputeType, serves: (item: Item, instance: Item) => boolean): GcpKind<Item> =>
  kindOf(of, async (context, all) => {
    const on = groupBy(await orNone(itemsOf(context, INSTANCE)), ({ uses }) => uses);
    return all.map((found) => {
      const served = isOurs(found) ? on(found.data.uses[0]).filter((instance) => serves(found.data, instance)) : [];
      return { ...found, neededBy: refsTo(context, pluck(served, "path")) };
    });
  });

/** The instances behind a part of a load balancer. */
async function servedBy(context: Context, item: Item): Promise<readonly string[]> {
  if (item.of === TARGET_POOL) return item.members;
  if (item.of === GROUP) return membersOf(context, item.path);
  const lists = await inParallel(item.uses, async (path) => {
    const of = [PROXY, TARGET_POOL, BACKEND, GROUP].find((one) => one === typeAt(path));
    const next = of && (await orNone(itemsOf(context, of))).find((one) => one.path === path);
    return next ? servedBy(context, next) : [];
  });
  return lists.flat();
}

const balancing = (of: ComputeType): GcpKind<Item> =>
  kindOf(of, (context, all) =>
    inParallel(all, async (found): Promise<Found<Item>> => {
      if (!isOurs(found)) return found;
      return { ...found, neededBy: refsTo(context, await existing(context, await servedBy(context, found.data))) };
    }),
  );

/** Filestore's peering goes with the last of its instances, which are listed as users themselves. */
const networkKind = kindOf(NETWORK, (context, all) =>
  inParallel(all, async (found): Promise<Found<Item>> => {
    const { peerings } = found.data;
    if (!isOurs(found) || peerings.length === 0) return found;
    const known = (await ifListed(sharesOf(context))) !== undefined;
    const peers = peerings.filter(([name]) => !(known && name.startsWith("filestore-peer-")));
    return {
      ...found,
      neededBy: refsTo(
        context,
        peers.map(([, network]) => network),
      ),
    };
  }),
);

/** A cluster makes none. Those that Google makes go with their network, subnet or peering. */
const routeKind = kindOf(ROUTE, async (_, all) =>
  all.filter(({ data }) => !/^(default|peering)-route-/.test(data.name)),
);

export const NETWORK_KINDS = [
  networkKind,
  routeKind,
  serving(ROUTER, () => true),
  serving(FIREWALL, ({ tags }, instance) => tags.length === 0 || tags.some((tag) => instance.tags.includes(tag))),
  ...[RULE, TARGET_POOL, GROUP].map(balancing),
];
