/** The tag that says that the cluster uses a user's network. Only the tag goes. */
import { orNone, refs } from "../../shared/listing.js";
import type { Addressed, AzureKind } from "../context.js";
import { itemsOf } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { NAT, TYPES, VNET } from "../listings/types.js";
import { refTo } from "../listings/users.js";
import { claimFor, claimsOf, isTarget, marksIn } from "../ownership/tags.js";
import { homesOf } from "../listings/groups.js";
import { groupPathOf, wholeOf } from "../listings/paths.js";
import { patchTags } from "./deletion.js";
import { unknownOutsidersOf } from "./groups.js";
import { ownOf } from "./resources.js";

const TAGS = { type: "Microsoft.Resources/tags", version: "", action: "Microsoft.Resources/tags/write" };

export const sharedTagKind: AzureKind<Addressed & { readonly key: string }> = {
  name: "azure:shared-tag",
  category: "other",
  role: "last",
  async list(context) {
    const lists = TYPES.map((of) => (of === VNET ? itemsOf(context, of) : orNone(itemsOf(context, of))));
    const [homes, locks, unknown, ...known] = await Promise.all([
      homesOf(context),
      locksOf(context),
      orNone(unknownOutsidersOf(context)),
      ...lists,
    ]);
    const gateways = (await orNone(ownOf(context, NAT))).map(({ id, data }) => ({ id, on: data.usedBy?.map(wholeOf) }));
    const bearers = [
      ...known.flat(),
      ...unknown.map(({ id, tags }) => ({ path: id.toLowerCase(), spelling: id, tags })),
    ];
    return bearers.flatMap(({ path, spelling, tags }) =>
      marksIn(tags)
        .filter(({ cluster, shared }) => shared && (!context.target || isTarget(context, cluster)))
        .map(({ key, cluster }) => {
          const shields = homes.has(groupPathOf(path)) || claimsOf(context, tags).some(({ by }) => by === "us");
          return {
            id: `${refTo(context, path).id}#${key}`,
            claims: [claimFor(context, cluster, `tag ${key}=shared`)],
            keep: shields ? "without it, what has it could pass for the cluster's" : undefined,
            neededBy: refs(
              NAT.kind,
              ...gateways.flatMap(({ id, on }) => (context.target && on?.includes(path) ? id : [])),
            ),
            obstacle: locks.againstChanging(path),
            data: { ...TAGS, path, spelling, key },
          };
        }),
    );
  },
  remove: (context, { data: { path, spelling = path, key } }) => patchTags(context, spelling, "Delete", key, "shared"),
};
