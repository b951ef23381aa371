/** What a platform tells the engine. A kind states facts; order, retries and progress are the engine's. */
import type { CloudError } from "./errors.js";
import type { Turns } from "./turns.js";

export type Tags = Readonly<Record<string, string>>;

/** In the order in which a plan shows them. Only `data` is lost for good when it is deleted. */
export const CATEGORIES = ["data", "machines", "network", "identity", "dns", "other"] as const;
export type Category = (typeof CATEGORIES)[number];

/** Names one resource. `id` is the platform's short identifier, unique within the kind. */
export interface Ref {
  readonly kind: string;
  readonly id: string;
}

/** One reason to think that a resource is somebody's. `evidence` is shown to the user. */
export type Claim = { readonly evidence: string } & (
  | { readonly by: "us" }
  /** It cannot exist without `parent`: it is ours if the parent is, and stays if the parent stays. */
  | { readonly by: "parent"; readonly parent: Ref }
  | { readonly by: "other"; readonly cluster: string }
  /** A cluster uses it without owning it. `cluster` is absent when that cluster is ours. */
  | { readonly by: "shared"; readonly cluster?: string }
);

/** What a resource consumes of what a cloud bills for. */
export interface Amount {
  /** What its price depends on, such as `m6i.xlarge` or `gp3`. */
  readonly type?: string;
  readonly quantity: number;
  readonly unit: "count" | "GiB";
}

/** A resource as listed. Foreign ones are listed too wherever they may use something of ours. */
export interface Resource<Data = unknown> {
  readonly id: string;
  readonly name?: string;
  /** What else users and PersistentVolumes call it, in any letter case. Each is given in lower case. */
  readonly aliases?: readonly string[];
  readonly claims: readonly Claim[];
  /** What `--keep tag:K=V` and `teardown.dev/keep` are matched against. */
  readonly tags?: Tags;
  /** All of `tags`, where a key may come twice. */
  readonly tagPairs?: readonly (readonly [key: string, value: string])[];
  /** Matches in place of `tags` where a map cannot: a key may come twice, or have lost its case. */
  readonly hasTag?: (key: string, value?: string) => boolean;
  /** These go after this one, and stay while it stays. References to what was not listed are ignored. */
  readonly uses?: readonly Ref[];
  /** These stay while this one stays, but do not wait for it. */
  readonly needs?: readonly Ref[];
  /** `uses`, seen from the other end. A user that no kind lists counts as foreign. */
  readonly usedBy?: readonly Ref[];
  /** `needs`, seen from the other end. A user that no kind lists counts as foreign. */
  readonly neededBy?: readonly Ref[];
  /**
   * Like `uses`, but the cloud deletes these along with this one. One that must survive is first passed to the
   * kind's `spare`; if the kind has none, it holds this one.
   */
  readonly takes?: readonly Ref[];
  /** Unclaimed things that the cloud may delete along with this one. Only one that is kept is passed to `spare`. */
  readonly mayTake?: readonly Ref[];
  /**
   * `deleting`: on its way out, so only waited for, even if foreign. `passive`: cannot be deleted, but goes by
   * itself once its users have. `gone`: the trace of a machine that has ended, which starts the platform's lag.
   */
  readonly state?: "deleting" | "passive" | "gone";
  /** The protection that is on, such as "termination protection". */
  readonly protection?: string;
  /** Why it cannot be deleted at all, and what the user can do. */
  readonly obstacle?: string;
  /** The mark that a backup tool left on it. */
  readonly backup?: string;
  /** Why it stays by design. What it uses is then kept too, rather than blocked. */
  readonly keep?: string;
  /**
   * Why it is named although it is not the cluster's: it points at the cluster, or very likely belongs to it. With
   * `to`, that holds only if one of those is the cluster's and is not kept. The reason says how to remove it.
   */
  readonly related?: { readonly reason: string; readonly to?: readonly Ref[] };
  /** Of a `shared` mark: the ID of what carries it. The mark is kept if that would pass for the cluster's without it. */
  readonly shields?: string;
  /** It holds only the system of one of the cluster's machines, and is replaced with that. It counts as no data. */
  readonly bootDisk?: boolean;
  readonly sizeBytes?: number;
  readonly usage?: Amount;
  /** The PersistentVolumeClaim that it was made for, as `namespace/name`. */
  readonly pvc?: string;
  /** It carries `teardown.dev/protect` somewhere other than in its `tags`. */
  readonly locked?: boolean;
  readonly createdAt?: Date;
  /** Of a machine: whether it is powered on. */
  readonly running?: boolean;
  /** Whatever the kind needs to delete it. */
  readonly data?: Data;
}

/** A resource that a poll still sees. */
export interface Lingering {
  readonly id: string;
  /** What it waits for, if the cloud says. */
  readonly status?: string;
  /** Why its deletion has failed for good. */
  readonly failed?: string;
  /** Its deletion has been turned down, which counts as if the call had been. */
  readonly refused?: CloudError;
  /** It was listed as going by itself, but has stopped, and must be deleted after all. */
  readonly idle?: boolean;
}

/** One type of resource. Its methods throw `CloudError`, and neither retry, sleep nor log. */
export interface Kind<Context = unknown, Data = unknown> {
  readonly name: string;
  /** Default `machines` for that role, and else `data`, so that a kind which says nothing never goes unapproved. */
  readonly category?: Category;
  /**
   * `machine`: a creator. Until all are told to stop, only what `uses` one of them is deleted.
   * `last`: evidence (a `shared` tag) that goes once everything else is verified gone.
   */
  readonly role?: "machine" | "last";
  /** A user may have made it for the cluster, so one that is kept for its own sake is marked as data is. */
  readonly brought?: true;
  /** The kinds that are held when this kind cannot be listed. */
  readonly mayUse?: readonly string[];
  /** The most resources that one `removeAll` gets. Default 100. */
  readonly batchSize?: number;
  /** How many calls of `stop` or `remove` may be under way. Default 10; more where each waits for the cloud's task. */
  readonly concurrency?: number;
  /** How long the cloud may go on refusing one as in use, with no user to be seen. Default two minutes. */
  readonly patienceMs?: number;
  /** After how long its slow deletions usually end. `poll` is called closely then, and seldom before. */
  readonly usualMs?: readonly [from: number, to: number];
  list(context: Context): Promise<readonly Resource<Data>[]>;
  /** Of a machine, a quicker `list` for the look after all are told to stop. Only IDs, states and the cluster's own claims count. */
  listOwn?(context: Context): Promise<readonly Resource<Data>[]>;
  /** Of a machine that must be off before it can go. Nothing is deleted while one of the cluster's is `running`. */
  stop?(context: Context, resource: Resource<Data>): Promise<unknown>;
  remove?(context: Context, resource: Resource<Data>): Promise<unknown>;
  /** In place of `remove`. When a batch fails, each of its resources is tried alone. */
  removeAll?(context: Context, resources: readonly Resource<Data>[]): Promise<unknown>;
  /** Those that still exist. Needed where deletion outlasts the call, and for `deleting` or `passive` resources. */
  poll?(context: Context, resources: readonly Resource<Data>[]): Promise<readonly Lingering[]>;
  /** Asks again for deletions that linger, or that were under way before the run. */
  urge?(context: Context, resources: readonly Resource<Data>[]): Promise<unknown>;
  unprotect?(context: Context, resource: Resource<Data>): Promise<unknown>;
  /** Gives it a tag that its next listing shows. `resource` may be of an earlier connection than `context`. */
  addTag?(context: Context, resource: Resource<Data>, key: string, value: string): Promise<unknown>;
  /** Makes deleting `resource` leave `survivors`, which are among its `takes`. */
  spare?(context: Context, resource: Resource<Data>, survivors: readonly Ref[]): Promise<unknown>;
}

/** A resource that a run would delete, and what it would do first. */
export interface Intent<Context = unknown> {
  readonly kind: Kind<Context>;
  readonly resource: Resource;
  /** What would be passed to the kind's `spare`. */
  readonly survivors: readonly Ref[];
}

export interface Permission {
  /** As the cloud's policies name it. */
  readonly action: string;
  /** The kinds that need it. */
  readonly kinds: readonly string[];
  readonly reason: string;
}

export interface Permissions {
  /** The plan needs these, and the caller lacks them. */
  readonly lacking: readonly Permission[];
  /** These could not be checked. */
  readonly unknown: readonly Permission[];
}

/** A connection to one place in one cloud. */
export interface ConnectedPlatform<Context = unknown> {
  readonly kinds: readonly Kind<Context>[];
  /** A new object for each discovery, so that `perDiscovery` listings are fresh. */
  context(): Context;
  /** The account or project that the credentials belong to. */
  readonly account?: string;
  /**
   * Whatever else a list of denied accounts is compared with: the account's name, or another in which it deletes.
   * It is read again after the first discovery, which may add to it.
   */
  readonly otherAccounts?: readonly string[];
  /** Who the cloud says that the credentials are. */
  readonly caller?: string;
  /** Where it looks, for messages: "AWS account 123456789012, region us-east-1". */
  readonly place: string;
  /** How long a new resource may stay out of the listings. */
  readonly lagMs: number;
  /** The turns to discover, which all runs on the account share where more at once would only slow each other. */
  readonly discoveries?: Turns;
  /**
   * Sees all that the first discovery found to be ours, and the kinds that it could not list, of which a later one may
   * find more. Throws a `Failure` if going on is unsafe.
   */
  review?(owned: readonly Ref[], unlisted: readonly string[], isAccountExpected: boolean): Promise<void>;
  /**
   * Makes the writes without which a listing is partial, such as starting a stopped storage pool, and says whether
   * there is now more to see. It gets each discovery's context up to the first in which no listing failed, after every
   * check that may refuse the run, and never in a dry run.
   */
  refreshListings?(context: Context): Promise<boolean>;
  /** Asks the cloud whether the caller may do all this. It changes nothing. */
  checkPermissions?(context: Context, intents: readonly Intent<Context>[]): Promise<Permissions>;
  /** Ends its sessions, also once the run has been cancelled. It is quick, and never rejects. */
  close?(): void | Promise<void>;
}

export function keyOf({ kind, id }: Ref): string {
  return `${kind} ${id}`;
}

export function categoryOf({ category, role }: Kind, { bootDisk }: Pick<Resource, "bootDisk"> = {}): Category {
  return bootDisk ? "machines" : (category ?? (role === "machine" ? "machines" : "data"));
}

/** With no `value`, the key is enough. */
export function isTagged({ tags = {}, hasTag }: Resource, key: string, value?: string): boolean {
  return hasTag ? hasTag(key, value) : Object.hasOwn(tags, key) && (value === undefined || tags[key] === value);
}

export const tagPairsOf = ({ tags = {}, tagPairs }: Resource): NonNullable<Resource["tagPairs"]> =>
  tagPairs ?? Object.entries(tags);

/** The tag, as `K=V` or `K`, that is this one if letter case is ignored. */
export function tagInAnyCase(resource: Resource, key: string, value?: string): string | undefined {
  const same = (a: string, b = a): boolean => a.toLowerCase() === b.toLowerCase();
  const found = tagPairsOf(resource).find((pair) => same(pair[0], key) && same(pair[1], value));
  return value === undefined ? found?.[0] : found?.join("=");
}
