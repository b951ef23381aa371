/** What all of Neutron's collections have in common. */
import * as z from "zod";
import type { Collection, Query } from "../client/client.js";
import { type Listing, listAny } from "../client/pages.js";
import type { Context } from "../context.js";
import { type Item, type Marks, pairsOf, tagsOf, withoutSlash } from "../ownership/items.js";
import { date, id, text, texts } from "./fields.js";

const common = z.object({ id, name: text, description: text, tenant_id: text, tags: texts, created_at: date });
export const COMMON_FIELDS = Object.keys(common.shape);
export type Common = z.output<typeof common>;

export function collection<Own extends object>(path: string, own: z.ZodType<Own>): Listing<Common & Own> {
  return { service: "neutron", path, key: path.replaceAll("-", "_"), item: common.and(own) };
}

/** An admin's listing holds every project unless it is narrowed. */
export const inProject = ({ client }: Context): Query => ({ project_id: client.project.id });

/**
 * The filters for what carries an identifier or one of `loans`. Each is a query of its own, since a paged `tags-any`
 * loses items. A tag with a comma cannot be asked for.
 */
export function tagged(context: Context, loans: readonly string[] = []): Query[] {
  if (context.ownership.scope === "survey") return [inProject(context)];
  return [...context.ownership.identifiers.map(tagsOf), ...loans.map((tag) => [tag])].map((wanted) => {
    const tags = wanted.filter((tag) => !tag.includes(",")).join(",");
    return { ...inProject(context), ...(tags ? { tags } : {}) };
  });
}

/** Lists, and reads each item's marks. `more` gives those that are not tags. */
export async function find<Raw extends Common>(
  { client, ownership }: Context,
  listing: Listing<Raw>,
  filters: readonly Query[],
  more?: (raw: Raw) => Partial<Marks>,
): Promise<(Raw & Item)[]> {
  return (await listAny(client, listing, filters)).map((raw) => {
    const { id, name, description, tenant_id: project, created_at: createdAt } = raw;
    const marks = { id, name, description, project, createdAt, tags: pairsOf(raw.tags) };
    return { ...raw, ...ownership.describe({ ...marks, ...more?.(raw) }) };
  });
}

/** The filters that follow from what was found. A survey has listed the whole project already. */
export function related({ ownership }: Context, ...filters: readonly Query[][]): Query[] {
  return ownership.scope === "survey" ? [] : filters.flat();
}

/** The `addTag` of a collection that takes each tag at a URL of its own, as Glance's does too. */
export function tagByUrl(collection: Collection) {
  return ({ client }: Context, { id }: { readonly id: string }, key: string, value: string): Promise<unknown> =>
    client.send("PUT", collection, { at: [id, "tags", `${withoutSlash(key)}=${value}`] });
}
