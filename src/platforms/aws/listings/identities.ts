/** The account's IAM roles, users and instance profiles. IAM cannot search by tag, so all are listed. */
import { DescribeIamInstanceProfileAssociationsCommand } from "@aws-sdk/client-ec2";
import * as api from "@aws-sdk/client-iam";
import { type CloudError, isClass, unless } from "../../../engine/errors.js";
import type { Account } from "../client/account.js";
import { interned } from "../client/interned.js";
import { lastPart } from "../client/partitions.js";
import { sharedItems, sharedListing } from "../client/shared-listing.js";
import { type Aws, gather, listEach, orNone, perDiscovery, pluck, type Ref, refs, type TagList } from "../context.js";
import { instances } from "./ec2.js";
import { ownInstances } from "./machines.js";
import { entriesOfType } from "./tag-index.js";

export interface Identity {
  readonly name: string;
  readonly Arn?: string;
  readonly Tags?: TagList;
  readonly CreateDate?: Date;
  /** A role's trust policy. */
  readonly trust?: string;
  /** The ARNs of its managed policies, where the listing tells them. */
  readonly policies?: readonly (string | undefined)[];
  /** The names of its inline policies, likewise. */
  readonly inline?: readonly (string | undefined)[];
  /** Why its tags could not be read. */
  readonly denial?: CloudError;
}

interface Listed {
  readonly RoleName?: string;
  readonly UserName?: string;
  readonly Arn?: string;
  readonly Tags?: TagList;
  readonly CreateDate?: Date;
  readonly AssumeRolePolicyDocument?: string;
  readonly RolePolicyList?: readonly api.PolicyDetail[];
  readonly UserPolicyList?: readonly api.PolicyDetail[];
  readonly AttachedManagedPolicies?: readonly { readonly PolicyArn?: string }[];
}

const identityOf = (listed: Listed): Identity => ({
  name: listed.RoleName ?? listed.UserName ?? "",
  Arn: listed.Arn,
  Tags: listed.Tags,
  CreateDate: listed.CreateDate,
  trust: listed.AssumeRolePolicyDocument,
  policies: listed.AttachedManagedPolicies?.map(({ PolicyArn }) => PolicyArn),
  inline: (listed.RolePolicyList ?? listed.UserPolicyList)?.map(({ PolicyName }) => PolicyName),
});

const identitiesOf = (listed: readonly Listed[] = []): Identity[] => interned(listed.map(identityOf));

/** One call for up to a thousand, with their tags. Undefined if it is denied. */
const listDetails = sharedListing("global", ({ iam }) =>
  unless(
    "denied",
    iam.all(api.GetAccountAuthorizationDetailsCommand, { Filter: ["Role", "User"], MaxItems: 1000 }, (page) => [
      { roles: identitiesOf(page.RoleDetailList), users: identitiesOf(page.UserDetailList) },
    ]),
  ),
);
const details = perDiscovery(listDetails);

/** The installer's way: a call for each. */
function oneByOne(
  list: (account: Account) => Promise<Listed[]>,
  get: (account: Account, name: string) => Promise<Listed | undefined>,
): (account: Account) => Promise<Identity[]> {
  return sharedListing("global", async (account) =>
    gather((await list(account)).map(identityOf), async (listed) => {
      try {
        return [identityOf((await get(account, listed.name)) ?? {})];
      } catch (error) {
        if (isClass(error, "gone")) return [];
        if (isClass(error, "denied")) return [{ ...listed, denial: error }];
        throw error;
      }
    }),
  );
}

const SLOW_LISTINGS = {
  roles: oneByOne(
    ({ iam }) => iam.all(api.ListRolesCommand, { MaxItems: 1000 }, (page) => page.Roles),
    async ({ iam }, RoleName) => (await iam.send(api.GetRoleCommand, { RoleName })).Role,
  ),
  users: oneByOne(
    ({ iam }) => iam.all(api.ListUsersCommand, { MaxItems: 1000 }, (page) => page.Users),
    async ({ iam }, UserName) => (await iam.send(api.GetUserCommand, { UserName })).User,
  ),
};

/** Organisations shield some of their roles from everybody. That alone does not make a listing fail. */
async function identities(aws: Aws, type: "roles" | "users"): Promise<Identity[]> {
  const found = (await details(aws))?.flatMap((page) => page[type]) ?? (await SLOW_LISTINGS[type](aws));
  const unread = found.filter(({ denial }) => denial);
  const doubtful = unread.find(({ name }) => unread.length === found.length || aws.ownership.resembles(name));
  if (doubtful?.denial) throw doubtful.denial;
  if (unread.length > 0) {
    aws.runtime.warn(
      `The tags of ${unread.length} IAM ${type}, such as ${unread[0]?.name}, may not be read. They are left.`,
    );
  }
  return found;
}

export const roles = perDiscovery((aws) => identities(aws, "roles"));
export const users = perDiscovery((aws) => identities(aws, "users"));

/** Deleting it would lock the run out halfway. */
export function inUseByCaller({ callerArn }: Aws, type: "user" | "assumed-role", name: string): string | undefined {
  const [callerType, first] = callerArn.split(":").at(-1)?.split("/") ?? [];
  const caller = type === "user" ? lastPart(callerArn) : first;
  return callerType === type && caller === name
    ? "this run's credentials are its own; run again with others"
    : undefined;
}

/** Whether this is one of the three names that the installer gives the cluster's profiles. */
export function hasProfileName({ ownership }: Aws, name = ""): boolean {
  const cluster = /^(.+)-(?:master|worker|bootstrap)-profile$/.exec(name)?.[1];
  return cluster !== undefined && cluster === ownership.prefix;
}

const listProfiles = sharedItems("global", ({ iam }) =>
  iam.all(api.ListInstanceProfilesCommand, { MaxItems: 1000 }, (page) => page.InstanceProfiles),
);

/** With no tags, which the listing leaves out. */
export const allProfiles = perDiscovery(listProfiles);

/** With their tags: the profiles named after the cluster, in the index, on its machines, or holding a role of its. */
export const profiles = perDiscovery(async (aws): Promise<api.InstanceProfile[]> => {
  const { ownership, iam } = aws;
  const [all, indexed, machines, known] = await Promise.all([
    allProfiles(aws),
    entriesOfType(aws, "iam:instance-profile"),
    ownInstances(aws),
    orNone(roles(aws)),
  ]);
  const arns = new Set([...pluck(indexed, "arn"), ...machines.map((machine) => machine.IamInstanceProfile?.Arn)]);
  const related = new Set<unknown>(known.filter(({ Tags }) => ownership.concerns(Tags)).map(({ name }) => name));
  const likely = all.filter(
    ({ InstanceProfileName, Arn, Roles = [] }) =>
      ownership.resembles(InstanceProfileName) || arns.has(Arn) || related.has(Roles[0]?.RoleName),
  );
  return gather(likely, async ({ InstanceProfileName }) => {
    const reply = await unless("gone", iam.send(api.GetInstanceProfileCommand, { InstanceProfileName }));
    return reply?.InstanceProfile ? [reply.InstanceProfile] : [];
  });
});

const listAssociations = sharedItems("regional", ({ ec2 }) =>
  ec2.all(
    DescribeIamInstanceProfileAssociationsCommand,
    { MaxResults: 1000 },
    (page) => page.IamInstanceProfileAssociations,
  ),
);
const associations = perDiscovery((aws) => unless("denied", listAssociations(aws)));

/** The region's instances that run with each of these profiles, by ARN, wherever their network is. */
export async function profileUsers(aws: Aws, arns: readonly (string | undefined)[]): Promise<(arn?: string) => Ref[]> {
  const search = async (): ReturnType<typeof instances.where> => {
    if (arns.length === 0) return [];
    const [links, near] = await listEach(aws, associations, instances.near);
    if (!links) return instances.where(aws, "instance-state-name", ["pending", "running", "stopping", "stopped"]);
    const known = new Set(pluck(near, "InstanceId"));
    const others = links.filter((link) => arns.includes(link.IamInstanceProfile?.Arn) && !known.has(link.InstanceId));
    return [...near, ...(await instances.where(aws, "instance-id", pluck(others, "InstanceId")))];
  };
  const live = (await search()).filter(({ State }) => State?.Name !== "terminated");
  return (arn) =>
    live
      .filter((machine) => machine.IamInstanceProfile?.Arn === arn)
      .flatMap(({ InstanceId }) => refs("ec2:instance", InstanceId));
}
