// Buckets of 10,000 and 100,000 objects, on a server that generates their pages. Memory must not follow the size.
import { equal } from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { startAws } from "../test/support/aws.js";
import { figure, measure } from "./support/measure.js";

const TAG = "kubernetes.io/cluster/alpha-x7k2p";
const BUCKET = "alpha-x7k2p-image-registry";
const PAGE = 1000;
const LATENCY_MS = 80;

const keyOf = (number) => `docker/registry/v2/blobs/sha256/${String(number).padStart(64, "0")}/data`;
const numberOf = (key) => Number(key.split("/").at(-2));

/** S3 with one bucket, which keeps a byte for each object. */
function generatedBucket(size) {
  const present = new Uint8Array(size).fill(1);
  const state = { exists: true, calls: 0 };

  function page(marker) {
    const versions = [];
    let last = marker ? numberOf(marker) : -1;
    for (
      let next = present.indexOf(1, last + 1);
      next >= 0 && versions.length < PAGE;
      next = present.indexOf(1, next + 1)
    ) {
      last = next;
      const facts = "<IsLatest>true</IsLatest><LastModified>2026-01-01T00:00:00.000Z</LastModified><Size>1</Size>";
      versions.push(`<Version><Key>${keyOf(next)}</Key><VersionId>null</VersionId>${facts}</Version>`);
    }
    const more = `<IsTruncated>true</IsTruncated><NextKeyMarker>${keyOf(last)}</NextKeyMarker>`;
    return `<ListVersionsResult>${present.includes(1, last + 1) ? more : ""}${versions.join("")}</ListVersionsResult>`;
  }

  function answer(method, { pathname, searchParams: query }, body) {
    if (pathname === "/") {
      const buckets = state.exists ? `<Bucket><Name>${BUCKET}</Name></Bucket>` : "";
      return [200, `<ListAllMyBucketsResult><Buckets>${buckets}</Buckets></ListAllMyBucketsResult>`];
    }
    if (query.has("tagging"))
      return [200, `<Tagging><TagSet><Tag><Key>${TAG}</Key><Value>owned</Value></Tag></TagSet></Tagging>`];
    if (query.has("versions")) return [200, page(query.get("key-marker"))];
    if (query.has("versioning")) return [200, "<VersioningConfiguration/>"];
    if (query.has("uploads")) return [200, "<ListMultipartUploadsResult/>"];
    for (const [, key] of body.matchAll(/<Key>(.*?)<\/Key>/g)) present[numberOf(key)] = 0;
    if (method !== "DELETE") return [200, "<DeleteResult/>"];
    state.exists = present.includes(1);
    return state.exists ? [409, "<Error><Code>BucketNotEmpty</Code></Error>"] : [204, ""];
  }

  async function serve(request, response) {
    state.calls++;
    const [status, reply] = answer(request.method, new URL(request.url, "http://127.0.0.1"), await text(request));
    setTimeout(() => response.writeHead(status, { "x-amz-request-id": String(state.calls) }).end(reply), LATENCY_MS);
  }
  return { state, server: createServer((request, response) => void serve(request, response)) };
}

async function empty(aws, size) {
  const { state, server } = generatedBucket(size);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { ...aws.env, AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${server.address().port}` };
  const result = await measure(["aws-tag-deprovision", `${TAG}=owned`, "--output", "json"], { env });
  server.close();
  equal(result.report.outcome, "Completed", result.report.message);
  equal(state.exists, false);
  return { ...result, calls: state.calls };
}

const aws = await startAws();
try {
  // A network of the cluster's own saves the search of other regions.
  const network = {
    CidrBlock: "10.0.0.0/16",
    TagSpecifications: [{ ResourceType: "vpc", Tags: [{ Key: TAG, Value: "owned" }] }],
  };
  await aws.api("ec2").create_vpc(network);
  const small = await empty(aws, 10_000);
  await aws.api("ec2").create_vpc(network);
  const large = await empty(aws, 100_000);
  figure("100,000 objects: seconds", large.seconds);
  figure("100,000 objects: calls to S3", large.calls, 220);
  figure("100,000 objects: peak memory, MB", large.megabytes, 200);
  figure("10,000 objects: peak memory, MB", small.megabytes);
} finally {
  aws.stop();
}
