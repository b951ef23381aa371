import * as api from "@aws-sdk/client-s3";
import { CloudError, unless } from "../../../../engine/errors.js";
import { errorOf } from "../../client/errors.js";
import type { Service } from "../../client/service.js";

interface Bucket {
  readonly Bucket: string;
  readonly ExpectedBucketOwner: string;
}

/** Unfinished uploads do not keep a bucket from going, so the right to list them is optional. */
async function abortUploads(s3: Service, bucket: Bucket): Promise<void> {
  const pages = s3.pages(
    api.ListMultipartUploadsCommand,
    bucket,
    ({ IsTruncated, NextKeyMarker, NextUploadIdMarker }) =>
      IsTruncated ? { KeyMarker: NextKeyMarker, UploadIdMarker: NextUploadIdMarker } : undefined,
  );
  for await (const { Uploads = [] } of pages) {
    for (const { Key, UploadId } of Uploads) {
      await unless("gone", s3.send(api.AbortMultipartUploadCommand, { ...bucket, Key, UploadId }));
    }
  }
}

/** S3 may deny a locked version in the same two words as a missing permission. */
function refusalOf(action: string, { Key, Code = "Error", Message = "" }: api._Error, versioned: boolean): CloudError {
  const error = errorOf(`${action} on ${Key}`, Code, Message);
  if (!versioned || !/^Access Denied\.?$/.test(Message)) return error;
  const causes = `a legal hold, a retention period or the bucket's policy protects ${Key}, or ${action} is not granted`;
  return new CloudError("denied", `denied (${Code}); ${causes}`, Code);
}

/** Deletes what one page lists, and gives the first key that was refused. */
async function deletePage(
  s3: Service,
  bucket: Bucket,
  { Versions = [], DeleteMarkers = [] }: api.ListObjectVersionsOutput,
  versioned: boolean,
): Promise<CloudError | undefined> {
  // Naming a version takes a permission that a bucket which never had versions does not need.
  const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) =>
    versioned ? { Key, VersionId } : { Key },
  );
  if (Objects.length === 0) return undefined;
  const { Errors = [] } = await s3.send(api.DeleteObjectsCommand, { ...bucket, Delete: { Objects, Quiet: true } });
  const action = `s3:DeleteObject${versioned ? "Version" : ""}`;
  return Errors.map((item) => refusalOf(action, item, versioned)).find(({ errorClass }) => errorClass !== "gone");
}

/** Deletes every version and delete marker, with at most two pages in memory. A refused key does not stop the rest. */
export async function emptyBucket(s3: Service, bucket: Bucket): Promise<void> {
  const pages = s3.pages(
    api.ListObjectVersionsCommand,
    bucket,
    ({ IsTruncated, NextKeyMarker, NextVersionIdMarker }) =>
      IsTruncated ? { KeyMarker: NextKeyMarker, VersionIdMarker: NextVersionIdMarker } : undefined,
  );
  const [first, versioning] = await Promise.all([
    pages.next(),
    unless("denied", s3.send(api.GetBucketVersioningCommand, bucket)),
    unless("denied", abortUploads(s3, bucket)),
  ]);
  const versioned = !versioning || Boolean(versioning.Status);
  let refusal: CloudError | undefined;
  for (let page = first; !page.done; ) {
    const [next, refused] = await Promise.all([pages.next(), deletePage(s3, bucket, page.value, versioned)]);
    [page, refusal] = [next, refusal ?? refused];
  }
  if (refusal) throw refusal;
}
