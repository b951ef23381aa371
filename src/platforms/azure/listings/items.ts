/** The resources of each known type, as their own provider lists them. */
import { perKey } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import { except, pluck } from "../../../engine/lists.js";
import type { Tags } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { orNone } from "../../shared/listing.js";
import type { Addressed, Context } from "../context.js";
import { claimsOf, isWanted } from "../ownership/tags.js";
import { dateAt, textAt } from "../../shared/json.js";
import { BODY, type Body } from "./body.js";
import { membersOf, outsidersOf } from "./catalog.js";
import { homesOf } from "./groups.js";
import { groupPathOf, lastOf, partsOf } from "./paths.js";
import { requireRead } from "./rights.js";
import { type Facts, type ResourceType, typeNamed } from "./types.js";

export interface Item extends Addressed, Facts {
  readonly of: ResourceType;
  readonly name: string;
  readonly tags: Tags;
  readonly deleting: boolean;
  readonly createdAt?: Date;
}

function itemOf(of: ResourceType, body: Body): Item {
  return {
    ...of.read?.(body.properties, body),
    of,
    type: of.type,
    version: of.version,
    path: body.id.toLowerCase(),
    spelling: body.id,
    name: lastOf(body.id),
    tags: body.tags,
    deleting: textAt(body, "properties.provisioningState") === "Deleting",
    createdAt: dateAt(body, "properties.timeCreated", "properties.creationTime"),
  };
}

async function listAt({ arm }: Context, of: ResourceType, path: string): Promise<Item[]> {
  return (
    (await unless(
      "gone",
      arm.list(
        { ...of, path },
        BODY.transform((body) => itemOf(of, body)),
      ),
    )) ?? []
  );
}

/** Of a known type. Undefined if it has gone. */
export const itemAt = perKey(async ({ arm }: Context, path: string): Promise<Item | undefined> => {
  const of = typeNamed(partsOf(path).type);
  const body = of && (await unless("gone", arm.get({ ...of, path }, BODY)));
  return body && of && itemOf(of, body);
});

async function listed(context: Context, of: ResourceType): Promise<Item[]> {
  const { root, target } = context;
  const homes = await homesOf(context);
  const scopes = target ? [...homes.keys()] : [];
  async function lists(): Promise<Item[][]> {
    if (!of.parent) {
      const wide = !target || of.anywhere;
      return Promise.all((wide ? [root] : scopes).map((scope) => listAt(context, of, `${scope}/providers/${of.type}`)));
    }
    const parents = (await itemsOf(context, of.parent)).filter(
      ({ path, tags }) => homes.has(groupPathOf(path)) || isWanted(context, claimsOf(context, tags)),
    );
    return inParallel(parents, ({ path }) => listAt(context, of, `${path}/${lastOf(of.type)}`));
  }
  const [found] = await Promise.all([
    lists(),
    ...scopes.map((scope) => unless("gone", requireRead(context, of.type, scope))),
  ]);
  return found.flat();
}

/** Those in the cluster's groups or with its tag, and perhaps others. In a survey, all. */
export const itemsOf = perKey(async (context: Context, of: ResourceType): Promise<Item[]> => {
  // The kinds that stand for the catalog report its failure.
  const hints = context.target ? [orNone(membersOf(context)), orNone(outsidersOf(context))] : [];
  const [found, ...hinted] = await Promise.all([listed(context, of), ...hints]);
  const missing = except(
    hinted.flat().filter((path) => typeNamed(partsOf(path).type) === of),
    pluck(found, "path"),
  );
  const more = await inParallel(missing, async (path) => {
    const item = await itemAt(context, path);
    if (!item) context.memory.gone.add(path);
    return item ?? [];
  });
  return [...found, ...more.flat()];
});

export const indexOf = perKey(
  async (context: Context, of: ResourceType) => new Map((await itemsOf(context, of)).map((item) => [item.path, item])),
);
