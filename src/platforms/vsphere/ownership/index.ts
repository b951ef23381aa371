/** Whose each VM, template and folder is. */
import { perDiscovery } from "../../../engine/discovery.js";
import { groupBy, pluck } from "../../../engine/lists.js";
import type { Claim, Resource } from "../../../engine/model.js";
import { type Context, FOLDER } from "../context.js";
import { type Entity, type Inventory, inventoryOf } from "../listings/inventory.js";
import { categoriesOf, markingsOf, type Tag, tagsOn } from "../listings/tags.js";
import { bestFit, clusterOfCategory, isGenerated, isImage } from "./names.js";

export interface Owner {
  readonly cluster: string;
  readonly evidence: string;
}

export const claimOf = (context: Context, { cluster, evidence }: Owner): Claim =>
  cluster === context.cluster ? { by: "us", evidence } : { by: "other", cluster, evidence };

/** `K=V`, or a bare key. */
export function pairOf(text: string): [key: string, value: string] {
  const [key = "", ...value] = text.split("=");
  return [key.trim(), value.join("=").trim()];
}

export function asTags(tagPairs: NonNullable<Resource["tagPairs"]>): Pick<Resource, "tags" | "tagPairs" | "hasTag"> {
  if (tagPairs.length === 0) return {};
  const hasTag = (key: string, value?: string): boolean =>
    tagPairs.some((pair) => pair[0] === key && (value === undefined || pair[1] === value));
  return { tags: Object.fromEntries(tagPairs), tagPairs, hasTag };
}

export interface Estate extends Inventory {
  /** The cluster that a name fits best, of this one and those that have a category. */
  fitOf(name: string): string | undefined;
  ownersOf(entity: Entity): Owner[];
  /** A tag counts both as `CATEGORY=NAME` and as its name alone. */
  tagsOf(entity: Entity): ReturnType<typeof asTags>;
}

export const estateOf = perDiscovery(async (context: Context): Promise<Estate> => {
  const [inventory, categories, markings] = await Promise.all([
    inventoryOf(context),
    categoriesOf(context),
    markingsOf(context),
  ]);
  const clusters = new Set(
    [context.cluster, ...pluck(categories, "name").map(clusterOfCategory)].flatMap((one) => one ?? []),
  );
  const marks = markings.flatMap(({ category, own, attached }) =>
    attached.flatMap(({ key }) => {
      const entity = inventory.find(category, key);
      return entity && own ? { entity, tag: own } : [];
    }),
  );
  const marksOn = groupBy(marks, ({ entity }) => entity.id);
  const folderOf = (entity: Entity): Entity | undefined =>
    entity.kind === FOLDER ? undefined : inventory.find(entity, entity.parent?.key);
  const near = inventory.all.filter((entity) => marksOn(entity.id).length + marksOn(folderOf(entity)?.id).length > 0);
  const listedOn = await tagsOn(context, near);
  const on = (entity: Entity): Tag[] => [
    ...new Map([...pluck(marksOn(entity.id), "tag"), ...listedOn(entity)].map((tag) => [tag.id, tag])).values(),
  ];
  const fitOf = (name: string): string | undefined => bestFit(name, clusters);

  // A tag's name is unique only in its category.
  const taggersOf = (entity: Entity): Owner[] =>
    on(entity)
      .filter(({ name, category }) => clusterOfCategory(category.name) === name)
      .map(({ name, category }) => ({ cluster: name, evidence: `tag ${name} of the category ${category.name}` }));

  /** A VM is tagged only once it has been cloned or uploaded. */
  function ownersOf(entity: Entity): Owner[] {
    const [taggers, folder, cluster] = [taggersOf(entity), folderOf(entity), fitOf(entity.name)];
    if (taggers.length > 0 || !folder || cluster === undefined) return taggers;
    if (!isGenerated(entity.name, cluster) && (entity.running || !isImage(entity.name, cluster))) return [];
    const evidence = `a name generated for ${cluster}, in its folder ${folder.name}`;
    return taggersOf(folder).some((owner) => owner.cluster === cluster) ? [{ cluster, evidence }] : [];
  }

  const tagsOf = (entity: Entity): ReturnType<typeof asTags> =>
    asTags(on(entity).flatMap(({ name, category }) => [[category.name, name] as const, pairOf(name)]));
  return { ...inventory, fitOf, ownersOf, tagsOf };
});
