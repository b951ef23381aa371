import {
  AbortMultipartUploadCommand,
  DeleteObjectsCommand,
  GetBucketVersioningCommand,
  ListMultipartUploadsCommand,
  type ListMultipartUploadsOutput,
  ListObjectVersionsCommand,
  type ListObjectVersionsOutput as Page,
} from "@aws-sdk/client-s3";
import { type CloudError, unless } from "../../engine/errors.js";
import { errorOf } from "./sdk/errors.js";
import type { Service } from "./sdk/service.js";

interface Bucket {
  readonly Bucket: string;
  readonly ExpectedBucketOwner: string;
}

/** Unfinished uploads do not keep a bucket from going, so the right to list them is optional. */
async function abortUploads(s3: Service, bucket: Bucket): Promise<void> {
  for (let from: object | undefined = {}; from; ) {
    const page: ListMultipartUploadsOutput = await s3.send(ListMultipartUploadsCommand, { ...bucket, ...from });
    for (const { Key, UploadId } of page.Uploads ?? []) {
      await unless("gone", s3.send(AbortMultipartUploadCommand, { ...bucket, Key, UploadId }));
    }
    from = page.IsTruncated ? { KeyMarker: page.NextKeyMarker, UploadIdMarker: page.NextUploadIdMarker } : undefined;
  }
}

/** Deletes what one page lists, and gives the first key that was refused. */
async function deletePage(
  s3: Service,
  bucket: Bucket,
  { Versions = [], DeleteMarkers = [] }: Page,
  versioned: boolean,
): Promise<CloudError | undefined> {
  // Naming a version takes a permission that a bucket which never had versions does not need.
  const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) =>
    versioned ? { Key, VersionId } : { Key },
  );
  if (Objects.length === 0) return undefined;
  const { Errors = [] } = await s3.send(DeleteObjectsCommand, { ...bucket, Delete: { Objects, Quiet: true } });
  const action = `s3:DeleteObject${versioned ? "Version" : ""}`;
  return Errors.map(({ Key, Code = "Error", Message = "" }) => errorOf(`${action} on ${Key}`, Code, Message)).find(
    ({ errorClass }) => errorClass !== "gone",
  );
}

/** Deletes every version and delete marker, with at most two pages in memory. A refused key does not stop the rest. */
export async function emptyBucket(s3: Service, bucket: Bucket): Promise<void> {
  const list = (after?: Page): Promise<Page> =>
    s3.send(ListObjectVersionsCommand, {
      ...bucket,
      KeyMarker: after?.NextKeyMarker,
      VersionIdMarker: after?.NextVersionIdMarker,
    });
  const [first, versioning] = await Promise.all([
    list(),
    unless("denied", s3.send(GetBucketVersioningCommand, bucket)),
    unless("denied", abortUploads(s3, bucket)),
  ]);
  const versioned = !versioning || Boolean(versioning.Status);
  let refusal: CloudError | undefined;
  for (let page: Page | undefined = first; page; ) {
    const next: Promise<Page> | undefined = page.IsTruncated ? list(page) : undefined;
    const results: [Page | undefined, CloudError | undefined] = await Promise.all([
      next,
      deletePage(s3, bucket, page, versioned),
    ]);
    [page, refusal] = [results[0], refusal ?? results[1]];
  }
  if (refusal) throw refusal;
}
