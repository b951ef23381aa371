/** The cluster's `shared` tags on what it borrowed. They show where its records and parts may be, so they go last. */
import { DeleteTagsCommand } from "@aws-sdk/client-ec2";
import { UntagInstanceProfileCommand, UntagRoleCommand, UntagUserCommand } from "@aws-sdk/client-iam";
import { UntagResourcesCommand } from "@aws-sdk/client-resource-groups-tagging-api";
import { ChangeTagsForResourceCommand } from "@aws-sdk/client-route-53";
import type { Tags } from "../../../engine/model.js";
import { errorOf } from "../client/errors.js";
import { lastPart } from "../client/partitions.js";
import { type Aws, type AwsKind, gather, orNone, type Resource, tagsOf } from "../context.js";
import { clusterTags } from "../listings/ec2-tags.js";
import { hasProfileName, profiles, roles, users } from "../listings/identities.js";
import { index } from "../listings/tag-index.js";
import { zones } from "../listings/zones.js";

type Untag = (key: string) => Promise<unknown>;
/** `guard` says why the tag may have to stay: without it, a later run could take what carries it for the cluster's. */
type Borrowed = readonly [id: string | undefined, tags: Tags, untag: Untag, guard?: Pick<Resource, "keep" | "shields">];

async function inEc2(aws: Aws): Promise<Borrowed[]> {
  return [...(await clusterTags(aws))].map(([id, { tags }]) => [
    id,
    tags,
    (Key) => aws.ec2.send(DeleteTagsCommand, { Resources: [id], Tags: [{ Key, Value: "shared" }] }),
    { shields: id },
  ]);
}

async function inRoute53(aws: Aws): Promise<Borrowed[]> {
  return (await orNone(zones(aws))).map(({ id, Tags, route53 }) => [
    id,
    tagsOf(Tags),
    (key) =>
      route53.send(ChangeTagsForResourceCommand, { ResourceType: "hostedzone", ResourceId: id, RemoveTagKeys: [key] }),
  ]);
}

async function inIam(aws: Aws): Promise<Borrowed[]> {
  const { iam } = aws;
  const [allRoles, allUsers, allProfiles] = await Promise.all([
    orNone(roles(aws)),
    orNone(users(aws)),
    orNone(profiles(aws)),
  ]);
  return [
    ...allRoles.map(
      ({ name: RoleName, Tags }): Borrowed => [
        `role/${RoleName}`,
        tagsOf(Tags),
        (key) => iam.send(UntagRoleCommand, { RoleName, TagKeys: [key] }),
      ],
    ),
    ...allUsers.map(
      ({ name: UserName, Tags }): Borrowed => [
        `user/${UserName}`,
        tagsOf(Tags),
        (key) => iam.send(UntagUserCommand, { UserName, TagKeys: [key] }),
      ],
    ),
    ...allProfiles.map(
      ({ InstanceProfileName, Tags }): Borrowed => [
        `instance-profile/${InstanceProfileName}`,
        tagsOf(Tags),
        (key) => iam.send(UntagInstanceProfileCommand, { InstanceProfileName, TagKeys: [key] }),
        hasProfileName(aws, InstanceProfileName)
          ? { keep: "without it, the profile would be the cluster's by its name" }
          : {},
      ],
    ),
  ];
}

async function elsewhere(aws: Aws): Promise<Borrowed[]> {
  const { settled, tagging, globalTagging, iamTagging } = aws;
  const read = /^(ec2|route53:hostedzone|iam:(role|user|instance-profile))\b/;
  const entries = (await orNone(index(aws))).filter(({ type }) => !read.test(type));
  return entries.map(({ arn, service, type, region, resource, Tags }) => [
    `${service}:${resource}`,
    tagsOf(Tags.filter(({ Key }) => !settled.has(`${arn} ${Key}`))),
    async (key) => {
      const api = region || service === "s3" ? tagging : service === "iam" ? iamTagging : globalTagging;
      const { FailedResourcesMap } = await api.send(UntagResourcesCommand, { ResourceARNList: [arn], TagKeys: [key] });
      const { ErrorCode, ErrorMessage = "" } = FailedResourcesMap?.[arn] ?? {};
      const error = ErrorCode && errorOf(`tag:UntagResources and ${service}'s own untagging`, ErrorCode, ErrorMessage);
      if (error && error.errorClass !== "gone") throw error;
      settled.add(`${arn} ${key}`);
    },
    type === "elasticfilesystem:access-point" ? { shields: lastPart(arn) } : {},
  ]);
}

/** The IDs for which each action is needed. The tagging API also needs each service's own right to untag. */
const UNTAGGING: Readonly<Record<string, RegExp>> = {
  "ec2:DeleteTags": /^[a-z-]+-[\da-f]+\//,
  "elasticfilesystem:DeleteTags": /^elasticfilesystem:file-system/,
  "elasticfilesystem:UntagResource": /^elasticfilesystem:/,
  "elasticloadbalancing:RemoveTags": /^elasticloadbalancing:/,
  "iam:UntagInstanceProfile": /^instance-profile\//,
  "iam:UntagOpenIDConnectProvider": /^iam:oidc-provider/,
  "iam:UntagPolicy": /^iam:policy/,
  "iam:UntagRole": /^role\//,
  "iam:UntagUser": /^user\//,
  "route53:ChangeTagsForResource": /^[\dA-Z]+\//,
  "s3:PutBucketTagging": /^s3:/,
  "tag:UntagResources": /^[\w-]+:/,
};

export const sharedTagKind: AwsKind<() => Promise<unknown>> = {
  name: "aws:shared-tag",
  category: "other",
  reach: "anyRegion",
  permissions: {
    delete: Object.keys(UNTAGGING),
    when: ({ id }) => Object.fromEntries(Object.entries(UNTAGGING).map(([action, ids]) => [action, ids.test(id)])),
  },
  role: "last",
  async list(aws) {
    if (aws.ownership.sharedKeys.length === 0) return [];
    const borrowed = await gather([inEc2, inRoute53, inIam, elsewhere], (list) => list(aws));
    return borrowed.flatMap(([id, tags, untag, guard]) =>
      aws.ownership.borrows(tags).map(
        (key): Resource<() => Promise<unknown>> => ({
          id: `${id}/${key}`,
          claims: [{ by: "us", evidence: `tag ${key}=shared; only the tag goes` }],
          ...guard,
          data: () => untag(key),
        }),
      ),
    );
  },
  remove: async (_, { data }) => data?.(),
};
