/** The categories that clusters have, their tags, and what those are attached to. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, unless } from "../../../engine/errors.js";
import { except, groupBy, pluck } from "../../../engine/lists.js";
import { inParallel } from "../../../engine/parallel.js";
import { chunks } from "../../shared/listing.js";
import type { MoRef } from "../client/soap.js";
import type { TaggingCall } from "../client/tagging.js";
import type { VCenter } from "../client/vcenter.js";
import { type Context, everywhere, type Thing, thingIn } from "../context.js";
import { clusterOfCategory } from "../ownership/names.js";
import type { Entity } from "./inventory.js";
import { memory } from "./memory.js";

const IDS_AT_ONCE = 500;

const listOf = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const IDS = listOf(z.string());
const OBJECT = z.object({ id: z.string(), type: z.string() });
const NAMED = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullish(),
  category_id: z.string().optional(),
});
type Named = z.infer<typeof NAMED>;

export interface Tag extends Thing {
  readonly category: Thing;
  readonly description: string;
}

/** A category whose name is that of a cluster's. */
export interface Marking {
  readonly cluster: string;
  readonly category: Thing;
  readonly tags: readonly Tag[];
  /** The one of `tags` that has the cluster's name. */
  readonly own?: Tag;
  readonly attached: readonly MoRef[];
}

/** Linked vCenters share their tags, and may follow an object's key with their own UUID. */
const keyIn = ({ vim }: VCenter, id: string): string => id.replace(`:${vim.about("instanceUuid")}`, "");

const known = memory<Named>();

/** Those of the listed IDs that still exist. A 404 counts only if the next listing agrees. */
async function readAll(
  vCenter: VCenter,
  collection: "category" | "tag",
  list: () => Promise<readonly string[]>,
  { fresh = false } = {},
): Promise<Named[]> {
  const ids = await list();
  const found = await inParallel(ids, async (id) => {
    const earlier = fresh ? undefined : known(vCenter).get(id);
    const named = earlier ?? (await unless("gone", vCenter.tagging.read({ method: "GET", collection, id }, NAMED)));
    if (named) known(vCenter).set(id, named);
    return named ?? [];
  }).then((all) => all.flat());
  const missing = except(ids, pluck(found, "id"));
  const [unread] = missing.length > 0 ? (await list()).filter((id) => missing.includes(id)) : [];
  if (unread) throw new CloudError("fatal", `${vCenter.host} lists the ${collection} ${unread}, but does not give it`);
  return found;
}

const idsOf = (vCenter: VCenter, call: TaggingCall): Promise<string[]> => vCenter.tagging.read(call, IDS);

export const categoriesOf = perDiscovery((context: Context) =>
  everywhere(context, async (vCenter) => {
    const all = await readAll(vCenter, "category", () => idsOf(vCenter, { method: "GET", collection: "category" }));
    return all.map(({ id, name }) => thingIn(vCenter, id, name));
  }),
);

function tagOf(category: Thing, { id, name, description }: Named): Tag {
  return { ...thingIn(category.vCenter, id, name), category, description: description ?? "" };
}

async function tagsIn(category: Thing): Promise<Tag[]> {
  const { vCenter, key: id } = category;
  const list = (): Promise<string[]> =>
    idsOf(vCenter, { method: "POST", collection: "tag", id, action: "list-tags-for-category" }).catch(
      async (error: unknown) => {
        const all = await idsOf(vCenter, { method: "GET", collection: "category" });
        return all.includes(id) ? Promise.reject(error) : [];
      },
    );
  // A description may get a lock at any time.
  return (await readAll(vCenter, "tag", list, { fresh: true })).map((named) => tagOf(category, named));
}

/** The answers to one of the two questions about many associations. */
async function associations<T>(
  vCenter: VCenter,
  action: TaggingCall["action"],
  [field, values]: [string, readonly unknown[]],
  item: z.ZodType<T>,
): Promise<T[]> {
  const ask = (some: unknown[]): Promise<T[]> =>
    vCenter.tagging.read(
      { method: "POST", collection: "tag-association", action, body: { [field]: some } },
      listOf(item),
    );
  return (await inParallel(chunks(values, IDS_AT_ONCE), ask)).flat();
}

/** Of this cluster, or in a survey of all. */
export const markingsOf = perDiscovery(async (context: Context): Promise<Marking[]> => {
  const wanted = (await categoriesOf(context)).flatMap((category) => {
    const cluster = clusterOfCategory(category.name);
    return cluster !== undefined && cluster === (context.cluster ?? cluster) ? { cluster, category } : [];
  });
  const all = await inParallel(wanted, async ({ cluster, category }) => {
    const tags = await tagsIn(category);
    return { cluster, category, tags, own: tags.find(({ name }) => name === cluster) };
  });
  return everywhere(context, async (vCenter) => {
    const here = all.filter(({ category }) => category.vCenter === vCenter);
    const ids = here.flatMap(({ own }) => own?.key ?? []);
    const reply = z.object({ tag_id: z.string(), object_ids: listOf(OBJECT) });
    const found = await associations(vCenter, "list-attached-objects-on-tags", ["tag_ids", ids], reply);
    const of = groupBy(found, ({ tag_id }) => tag_id);
    return here.map((marking) => ({
      ...marking,
      attached: of(marking.own?.key).flatMap(({ object_ids }) =>
        object_ids.map(({ id, type }) => ({ type, key: keyIn(vCenter, id) })),
      ),
    }));
  });
});

/** A look-up of all the tags of these entities. */
export async function tagsOn(context: Context, entities: readonly Entity[]): Promise<(entity: Entity) => Tag[]> {
  const categories = new Map((await categoriesOf(context)).map((category) => [category.id, category]));
  const pairs = await everywhere(context, async (vCenter) => {
    const objects = entities.filter((one) => one.vCenter === vCenter).map(({ key, type }) => ({ id: key, type }));
    const reply = z.object({ object_id: OBJECT, tag_ids: IDS });
    let found: z.infer<typeof reply>[] = [];
    const named = await readAll(vCenter, "tag", async () => {
      found = await associations(vCenter, "list-attached-tags-on-objects", ["object_ids", objects], reply);
      return [...new Set(pluck(found, "tag_ids").flat())];
    });
    const tags = groupBy(named, ({ id }) => id);
    return found.flatMap(({ object_id, tag_ids }) =>
      tag_ids.flatMap(tags).map((tag) => {
        const unseen = thingIn(vCenter, tag.category_id ?? "", "");
        return {
          id: thingIn(vCenter, keyIn(vCenter, object_id.id), "").id,
          tag: tagOf(categories.get(unseen.id) ?? unseen, tag),
        };
      }),
    );
  });
  const of = groupBy(pairs, ({ id }) => id);
  return ({ id }) => pluck(of(id), "tag");
}
