import { perDiscovery as oncePerContext } from "../../engine/discovery.js";
import { CloudError, ifAnswered, unless } from "../../engine/errors.js";
import { remember } from "../../engine/lists.js";
import type { Claim, Kind, Ref, Resource } from "../../engine/model.js";
import { chunks, refs } from "../shared/listing.js";
import type { Account } from "./client/account.js";
import { type OwnershipReader, type TagList, tagsOf } from "./ownership/index.js";

// With these, a kind takes its whole vocabulary from here.
export { except, groupBy, pluck } from "../../engine/lists.js";
export type { Claim, Ref, Resource } from "../../engine/model.js";
export { GIB, holding, oneOf } from "../shared/amounts.js";
export { chunks, ifListed, listEach, orNone, refs } from "../shared/listing.js";
export { type TagList, tagsOf } from "./ownership/index.js";

/** What a kind works with. Each discovery gets a new one; the sets and maps in it last for the whole run. */
export interface Aws extends Account {
  readonly ownership: OwnershipReader;
  readonly scope: "cluster" | "bootstrap";
  /** The account behind `hostedZoneRole`, if there is one. */
  readonly zoneAccount?: () => Promise<Account>;
  /** The cluster's domains, which outlive the zones and records that showed them. */
  readonly domains: Set<string>;
  /** What this run has dealt with, and the tagging API may list for hours yet. */
  readonly settled: Set<string>;
  /** When each interface was first seen without its owner. */
  readonly orphanedAt: Map<string, number>;
}

/** AWS takes up to 20 minutes to remove the interfaces of what was deleted, and refuses what they use meanwhile. */
export const RELEASE_MS = 25 * 60_000;

type Conditions = Readonly<Record<string, boolean | undefined>>;

export interface AwsKind<Data = undefined> extends Kind<Aws, Data> {
  /**
   * The IAM actions to list it, and those to delete it besides, reads among them. What it borrows from another kind's
   * listing is declared there. `make generate` writes config/aws/policy.json from these.
   */
  readonly permissions?: {
    readonly list?: readonly string[];
    readonly delete?: readonly string[];
    /** For `addTag`, which no deletion needs. */
    readonly tag?: readonly string[];
    /** Of the actions that only some deletions need: whether this one does, or undefined if only the attempt shows it. */
    when?(resource: Resource<Data>, survivors: readonly Ref[], aws: Aws): Conditions | Promise<Conditions>;
    /** What a policy sees the action used on. A kind with an `idPrefix` needs none. */
    arn?(resource: Resource<Data>, aws: Aws, action: string): string | undefined | Promise<string | undefined>;
  };
  /** In EC2, how its IDs begin. This or its type keeps its resources out of `aws:other`. */
  readonly idPrefix?: string;
  /** Its types in the tagging API, if its name is not one. */
  readonly indexTypes?: readonly string[];
  /** `global`: of no region. `anyRegion`: may be seen from others. `home`: shows that the cluster lives in this one. */
  readonly reach?: "global" | "anyRegion" | "home";
  /** It is asked first. */
  readonly slow?: true;
}

export function arnOf(
  aws: Aws,
  service: string,
  resource: string,
  { region = aws.region, account = aws.id } = {},
): string {
  return ["arn", aws.callerArn.split(":")[1], service, region, account, resource].join(":");
}

/** Whether a listing has anything. Undefined if it fails. */
export const hasAny = async (listing: Promise<readonly unknown[]>): Promise<boolean | undefined> =>
  ifAnswered(listing.then(({ length }) => length > 0));

/** The claim of a part, which counts only if its parent is the cluster's. */
export function partOf(parents: readonly Ref[], relation = "part of"): Claim[] {
  return parents.map((parent) => ({ by: "parent", parent, evidence: `${relation} ${parent.id}` }));
}

/** What any resource's ID and tags say. */
export function tagged(
  { ownership }: Aws,
  id: string | undefined,
  list: TagList | undefined,
  more: readonly Claim[] = [],
): Pick<Resource, "id" | "name" | "tags" | "claims" | "related"> {
  if (!id) throw new CloudError("fatal", "AWS listed a resource without its ID");
  const tags = tagsOf(list);
  const marks = ownership.claims(tags);
  const { hints } = ownership;
  // A mark says more than a hint, unless it is in the cluster's bare name. A load balancer's ID holds its name.
  const isOpen = marks.every((mark) => mark.by === "other" && hints.isCalled(mark.cluster));
  const reason = isOpen ? (hints.inTags(tags) ?? hints.inNames([tags.Name ?? "", ...id.split("/")])) : undefined;
  return { id, name: tags.Name, tags, claims: [...marks, ...more], related: reason ? { reason } : undefined };
}

/** The edges of what has interfaces in these subnets, behind these groups. */
export function placedIn(
  subnets: readonly (string | undefined)[],
  groups: readonly { GroupId?: string }[] = [],
): Ref[] {
  return [...refs("ec2:subnet", ...subnets), ...refs("ec2:security-group", ...groups.map(({ GroupId }) => GroupId))];
}

/** Names a resource that nobody has marked, for what it is to one of the cluster's. Its tags may say more. */
export function tiedTo<R extends Pick<Resource, "claims" | "related">>(
  resource: R,
  to: readonly Ref[],
  tie: string,
): R {
  if (to.length === 0 || resource.related || resource.claims.some(({ by }) => by !== "parent")) return resource;
  return {
    ...resource,
    related: { to, reason: `${tie}, but it has no owner tag; delete it if nothing else needs it` },
  };
}

/**
 * The edges of a VPC's main route table, default group or default ACL. Such a part cannot be deleted: it goes when its
 * VPC does, so by its turn there is nothing left to send, and whatever holds it holds the VPC.
 */
export function builtInto(vpcId: string | undefined): Pick<Resource<"builtIn">, "usedBy" | "needs" | "data"> {
  return { usedBy: refs("ec2:vpc", vpcId), needs: refs("ec2:vpc", vpcId), data: "builtIn" };
}

/** Makes a listing run once in each discovery. */
export const perDiscovery: <T>(list: (aws: Aws) => Promise<T>) => (aws: Aws) => Promise<T> = oncePerContext;

/** Makes a read run once in each discovery for each item, as `keyOf` tells them apart. */
export function perItem<Item, T>(
  keyOf: (item: Item) => string,
  read: (aws: Aws, item: Item) => Promise<T>,
): (aws: Aws, item: Item) => Promise<T> {
  const known = oncePerContext<Aws, Map<string, Promise<T>>>(() => new Map());
  return (aws, item) => remember(known(aws), keyOf(item), () => read(aws, item));
}

/** Makes a listing run once in a whole run, or again if it failed. */
export function perRun<T>(list: (aws: Aws) => Promise<T>): (aws: Aws) => Promise<T> {
  const results = new WeakMap<OwnershipReader, Promise<T>>();
  return (aws) => {
    const result = remember(results, aws.ownership, () => list(aws));
    result.catch(() => results.delete(aws.ownership));
    return result;
  };
}

/** Makes a call for each item at once, and joins the lists that they give. */
export async function gather<T, R>(items: readonly T[], list: (item: T) => Promise<readonly R[]>): Promise<R[]> {
  return (await Promise.all(items.map(list))).flat();
}

/** Reads things by ID in batches. One that has gone fails its whole batch, which is then read one by one. */
export function inBatches<R>(
  ids: readonly string[],
  size: number,
  read: (ids: string[]) => Promise<readonly R[]>,
): Promise<R[]> {
  return gather(
    chunks(ids, size),
    async (batch) => (await unless("gone", read(batch))) ?? (batch.length > 1 ? inBatches(batch, 1, read) : []),
  );
}

/** Takes away each thing that a resource must lose before it can go. One that is gone already is no failure. */
export async function removeEach<T>(
  listing: readonly T[] | Promise<readonly T[]>,
  remove: (item: T) => Promise<unknown>,
): Promise<void> {
  await Promise.all((await listing).map((item) => unless("gone", remove(item))));
}
