/** The marks that a resource carries, and the item that they are read into. */
import type { Claim, Ref, Resource, Tags } from "../../../engine/model.js";

/** Not a map, since Neutron allows one key twice. */
export type Pair = readonly [key: string, value: string];

/** Words that name a cluster. */
export interface Label {
  readonly cluster: string | undefined;
  readonly evidence: string;
}

export interface Marks {
  readonly id: string;
  readonly name: string;
  readonly description?: string;
  /** Absent where a listing holds one project only. */
  readonly project?: string;
  readonly createdAt?: Date;
  readonly tags?: readonly Pair[];
  readonly metadata?: Tags;
  /** The form in which the service keeps a key, if it does not keep it as written. */
  readonly fold?: (key: string) => string;
  /** What a cluster's own controllers wrote. */
  readonly labels?: readonly Label[];
  /** Other clusters that use it without owning it. */
  readonly borrowers?: readonly Label[];
  /** The cluster for which exactly this name would be generated. */
  readonly generatedFor?: string;
  /** Of a kind that the bootstrap machine has: what follows `<cluster>-` in `text`, or else in the name. */
  readonly bootstrap?: { readonly suffix: RegExp; readonly text?: string };
}

export interface Item {
  /** What the engine is told of it, before any edge. */
  readonly entry: Resource<never>;
  /** Whether this run may have to delete it. The verdict is the engine's. */
  readonly ours: boolean;
  /** Whether it is in the run's project. Nothing outside it has any claim. */
  readonly local: boolean;
  /** Whether it is the cluster's and no other's, in whatever scope. */
  readonly ofCluster: boolean;
  /** The tags on it that say that the cluster has borrowed it. */
  readonly loans: readonly { readonly tag: string; readonly claim: Claim }[];
}

/** Nova and Swift take no slash in a key, and nor does a tag that goes into a URL. So teardown's own may have a dash. */
export const withoutSlash = (key: string): string => key.replace("/", "-");
export const withSlash = ([key, value]: Pair): Pair => [key.replace(/^teardown\.dev-/i, "teardown.dev/"), value];

export function pairsOf(tags: readonly string[]): Pair[] {
  return tags.map((tag) => {
    const [key = "", ...value] = tag.split("=");
    return [key, value.join("=")];
  });
}

export const tagsOf = (tags: Tags): string[] => Object.entries(tags).map(([key, value]) => `${key}=${value}`);
export const isUnmarked = ({ entry, local }: Item): boolean => local && entry.claims.length === 0;
export const isContested = ({ entry }: Item): boolean => entry.claims.some(({ by }) => by !== "us" && by !== "parent");
/** Whether it is ours only through something else, and would be lost from sight if that went first. */
export const isOursByParent = (item: Item): boolean =>
  item.ours && item.entry.claims.every(({ by }) => by === "parent");

/** The same item as a part of `parent`, which is ours. */
export function partOf<T extends Item>(item: T, parent: Ref, evidence: string): T {
  if (!item.local || item.entry.claims.length > 0) return item;
  return {
    ...item,
    ours: true,
    entry: { ...item.entry, keep: undefined, claims: [{ by: "parent", parent, evidence }] },
  };
}
