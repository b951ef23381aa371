import {
  DeleteBucketCommand,
  GetBucketTaggingCommand,
  GetBucketVersioningCommand,
  ListBucketsCommand,
  ListObjectVersionsCommand,
  PutBucketTaggingCommand,
} from "@aws-sdk/client-s3";
import { ifAnswered, isClass, unless } from "../../../../engine/errors.js";
import { sharedItems } from "../../client/shared-listing.js";
import { type Aws, type AwsKind, arnOf, gather, oneOf, pluck, type TagList, tagged, tagsOf } from "../../context.js";
import { entriesOfType, index } from "../../listings/tag-index.js";
import { asBackup } from "../../ownership/backups.js";
import { emptyBucket } from "./empty.js";

interface Candidate {
  readonly Name?: string;
  readonly CreationDate?: Date;
}

const allBuckets = sharedItems("global", ({ s3 }) =>
  s3.all(ListBucketsCommand, { MaxBuckets: 10_000 }, (page) => page.Buckets),
);

/** The index misses a new bucket, so those named after the cluster are looked at too. */
async function candidates(aws: Aws): Promise<Candidate[]> {
  const { ownership, region } = aws;
  try {
    const [all, indexed] = await Promise.all([allBuckets(aws), entriesOfType(aws, "s3")]);
    const hinted = new Set<string | undefined>(pluck(indexed, "resource"));
    if (!ownership.target)
      return all.filter(({ Name, BucketRegion = region }) => hinted.has(Name) && BucketRegion === region);
    // Terraform's Ignition bucket may have a random name, and a bootstrap run has no other kind to report the index.
    const blind =
      aws.scope === "bootstrap" && !(await unless(["denied", "throttled", "transient", "fatal"], index(aws)));
    return all.filter(({ Name }) => blind || hinted.has(Name) || ownership.resembles(Name));
  } catch (error) {
    if (!isClass(error, "denied")) throw error;
    const indexed = await index(aws).catch(() => Promise.reject(error));
    return indexed.filter(({ type }) => type === "s3").map(({ resource }) => ({ Name: resource }));
  }
}

async function tagsOfBucket({ s3, id }: Aws, Bucket: string | undefined): Promise<TagList> {
  try {
    return (await s3.send(GetBucketTaggingCommand, { Bucket, ExpectedBucketOwner: id })).TagSet ?? [];
  } catch (error) {
    if (isClass(error, "gone") && error.code === "NoSuchTagSet") return [];
    throw error;
  }
}

/** Bucket names are global and can be taken again, so each call says whose bucket it expects. */
export const bucketKind: AwsKind = {
  name: "s3:bucket",
  indexTypes: ["s3"],
  reach: "anyRegion",
  permissions: {
    list: ["s3:ListAllMyBuckets", "s3:GetBucketTagging"],
    delete: [
      "s3:AbortMultipartUpload",
      "s3:DeleteBucket",
      "s3:DeleteObject",
      "s3:DeleteObjectVersion",
      "s3:GetBucketVersioning",
      "s3:ListBucketMultipartUploads",
      "s3:ListBucketVersions",
    ],
    tag: ["s3:PutBucketTagging"],
    async when({ id: Bucket }, _, { s3, id: ExpectedBucketOwner }) {
      const [versioning, page] = await Promise.all([
        ifAnswered(s3.send(GetBucketVersioningCommand, { Bucket, ExpectedBucketOwner })),
        ifAnswered(s3.send(ListObjectVersionsCommand, { Bucket, ExpectedBucketOwner, MaxKeys: 1 })),
      ]);
      const filled = page && Boolean(page.Versions?.length || page.DeleteMarkers?.length);
      const versioned = !versioning || Boolean(versioning.Status);
      return {
        "s3:AbortMultipartUpload": false,
        "s3:DeleteObject": !versioned && filled,
        "s3:DeleteObjectVersion": versioned && filled,
        "s3:GetBucketVersioning": false,
        "s3:ListBucketMultipartUploads": false,
      };
    },
    arn: ({ id }, aws, action) =>
      arnOf(aws, "s3", action.includes("Object") ? `${id}/*` : id, { region: "", account: "" }),
  },
  list: async (aws) =>
    gather(await candidates(aws), async ({ Name: Bucket, CreationDate }) => {
      const tags = await unless("gone", tagsOfBucket(aws, Bucket));
      return tags ? [{ ...asBackup(tagged(aws, Bucket, tags)), createdAt: CreationDate, usage: oneOf() }] : [];
    }),
  // S3 takes only the whole set, so that is read again first.
  async addTag(aws, { id: Bucket }, Key, Value) {
    const TagSet = Object.entries({ ...tagsOf(await tagsOfBucket(aws, Bucket)), [Key]: Value }).map(([Key, Value]) => ({
      Key,
      Value,
    }));
    await aws.s3.send(PutBucketTaggingCommand, { Bucket, ExpectedBucketOwner: aws.id, Tagging: { TagSet } });
  },
  async remove({ s3, id: ExpectedBucketOwner }, { id: Bucket }) {
    await emptyBucket(s3, { Bucket, ExpectedBucketOwner });
    await s3.send(DeleteBucketCommand, { Bucket, ExpectedBucketOwner });
  },
};
