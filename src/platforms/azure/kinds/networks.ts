/** Networks, and what a cluster has put on a user's. */
import { CloudError } from "../../../engine/errors.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone, refs } from "../../shared/listing.js";
import { type Addressed, type AzureKind, type Context, type Found, NAT_ASSOCIATION } from "../context.js";
import { at, textAt } from "../../shared/json.js";
import { BODY, linksAt } from "../listings/body.js";
import type { Item } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { shortID, wholeOf } from "../listings/paths.js";
import { BALANCER, NAT, VNET } from "../listings/types.js";
import { refTo, usersAt } from "../listings/users.js";
import { isWanted } from "../ownership/tags.js";
import { change } from "./deletion.js";
import { describedOf, mayBeOwn, mention, ownOf, refined } from "./resources.js";

/** A PUT drops the fields that its version lacks, so this one is newer than that of the listings. */
const SUBNETS = { type: `${VNET.type}/subnets`, version: "2024-05-01", action: `${VNET.type}/subnets/write` };

export const vnetKind = refined(VNET, async (context, all) => {
  const related = new Map(
    all
      .filter(({ claims }) => isWanted(context, claims))
      .flatMap(({ id, name, data: { peers = [] } }) =>
        peers.map((path) => {
          const reason = `it is peered with ${name}, and keeps a dead peering; az network vnet peering delete removes that`;
          return [path, { reason, to: refs(VNET.kind, id) }] as const;
        }),
      ),
  );
  const peers = [...related].map(([path, about]) => mention(context, VNET, path, about));
  return [...peers, ...all.map((vnet) => ({ ...vnet, related: vnet.related ?? related.get(vnet.data.path) }))];
});

interface Association extends Addressed {
  readonly nat: string;
}

/** The subnets of foreign networks that have one of the cluster's gateways. */
async function borrowed(context: Context): Promise<NonNullable<Item["subnets"]>> {
  const [gateways, vnets] = await Promise.all([ownOf(context, NAT), describedOf(context, VNET)]);
  return vnets
    .filter((vnet) => !mayBeOwn(context, vnet))
    .flatMap(({ data: { subnets = [] } }) =>
      subnets.filter(({ nat }) => gateways.some(({ data }) => data.path === nat)),
    );
}

export const natKind = refined(NAT, async (context, all) => {
  const subnets = new Set((await orNone(borrowed(context))).map(({ path }) => path));
  return inParallel(all, async (nat): Promise<Found<Item>> => {
    const { usedBy = [] } = nat.data;
    const own = usedBy.filter((path) => subnets.has(path));
    if (own.length === 0) return nat;
    const others = await usersAt(
      context,
      usedBy.filter((path) => !subnets.has(path)),
    );
    return { ...nat, usedBy: [...others, ...refs(NAT_ASSOCIATION, ...own.map((path) => shortID(context.id, path)))] };
  });
});

export const associationKind: AzureKind<Association> = {
  name: NAT_ASSOCIATION,
  category: "network",
  // Azure changes one subnet of a network at a time.
  concurrency: 1,
  async list(context) {
    const [subnets, locks] = await Promise.all([borrowed(context), locksOf(context)]);
    return inParallel(subnets, async ({ path, nat = "", users }) => {
      const parent = refTo(context, nat);
      const served = (await usersAt(context, users)).filter(
        ({ kind }) => ![BALANCER.kind, "azure:private-endpoint"].includes(kind),
      );
      return {
        id: shortID(context.id, path),
        claims: [{ by: "parent" as const, parent, evidence: `the subnet has the gateway ${parent.id}` }],
        neededBy: served,
        obstacle: locks.againstChanging(path),
        data: { ...SUBNETS, path, nat },
      };
    });
  },
  async remove(context, { data }) {
    const subnet = await context.arm.get(data, BODY);
    if (!linksAt(subnet, "properties.natGateway").map(wholeOf).includes(data.nat)) return;
    const [etag, [properties]] = [textAt(subnet, "etag"), at(subnet, "properties")];
    if (!etag)
      throw new CloudError("fatal", "Azure gave the subnet no etag, so a change by somebody else could be lost");
    const body = { id: subnet.id, name: subnet.name, properties: { ...(properties as object), natGateway: undefined } };
    await change(context, { ...data, path: subnet.id }, { method: "PUT", body, etag });
  },
};
