/** What the client makes of each reply. The good ones are shaped after AWS's API references. */
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { text } from "node:stream/consumers";
import { DescribeAutoScalingGroupsCommand } from "@aws-sdk/client-auto-scaling";
import { DeleteVolumeCommand, DescribeVolumesCommand } from "@aws-sdk/client-ec2";
import { DeleteFileSystemCommand, DescribeFileSystemsCommand } from "@aws-sdk/client-efs";
import { DeleteLoadBalancerCommand } from "@aws-sdk/client-elastic-load-balancing";
import { DescribeTargetGroupsCommand } from "@aws-sdk/client-elastic-load-balancing-v2";
import { DeleteRoleCommand, ListRolesCommand } from "@aws-sdk/client-iam";
import { GetResourcesCommand, UntagResourcesCommand } from "@aws-sdk/client-resource-groups-tagging-api";
import { ChangeTagsForResourceCommand, ListHostedZonesCommand } from "@aws-sdk/client-route-53";
import { DeleteBucketCommand, DeleteObjectsCommand, ListBucketsCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { listRecords } from "../../../src/platforms/aws/listings/record-sets.js";
import { emptyBucket } from "../../../src/platforms/aws/kinds/buckets/empty.js";
import { openAccount } from "../../../src/platforms/aws/client/account.js";
import { Transport } from "../../../src/platforms/aws/client/transport.js";
import { credentials, hastyRuntime, IDENTITY, sealEnv } from "./wire.js";

const ID = { "x-amzn-requestid": "7a62c49f" };
const PAGE = "<!DOCTYPE html><html><body><p>Blocked<br></body></html>";
const ok = (body, status = 200) => ({ status, body, headers: ID });
const error = (code, message = code) => `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
const ec2Error = (status, ...what) => ok(`<Response><Errors>${error(...what)}</Errors></Response>`, status);
const query = (action, result) =>
  `<${action}Response xmlns="https://amazonaws.com/doc/"><${action}Result>${result}</${action}Result></${action}Response>`;
const volumes = (inner = "") =>
  `<?xml version="1.0"?>\n<DescribeVolumesResponse><volumeSet/>${inner}</DescribeVolumesResponse>\n`;

let aws, url, answer, identify, asked, identities;

async function serve(request, response) {
  const body = await text(request);
  const isIdentity = body.includes("GetCallerIdentity");
  const reply = isIdentity ? identify(++identities) : answer(++asked, `${request.url} ${body}`);
  response.writeHead(reply.status, reply.headers);
  if (reply.stream) return pipeline(reply.stream, response).catch(() => {});
  return reply.hangUp ? response.write(reply.body, () => response.destroy()) : response.end(reply.body);
}

const server = createServer((request, response) => void serve(request, response));
beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${server.address().port}`;
  sealEnv({ AWS_ENDPOINT_URL: url });
  const runtime = hastyRuntime();
  identify = () => ok(IDENTITY);
  aws = await openAccount({ region: "us-east-1", runtime, transport: new Transport(runtime) }, credentials);
});
afterAll(() => server.close().closeAllConnections());

/** "ok" or the error of `call`, when the server answers with `reply`. */
function outcome(call, reply, identity = () => ok(IDENTITY)) {
  [answer, identify, asked, identities] = [typeof reply === "function" ? reply : () => reply, identity, 0, 0];
  return call().then(
    () => "ok",
    (thrown) => `${thrown.errorClass ?? thrown.outcome}: ${thrown.message}`,
  );
}

const zone = { ResourceType: "hostedzone", ResourceId: "Z1" };
const CALLS = [
  ["ec2", DescribeVolumesCommand, {}, ok(volumes())],
  ["ec2", DeleteVolumeCommand, {}, ok("<DeleteVolumeResponse><return>true</return></DeleteVolumeResponse>")],
  ["iam", ListRolesCommand, {}, ok(query("ListRoles", "<Roles/>"))],
  ["iam", DeleteRoleCommand, {}, ok("<DeleteRoleResponse><ResponseMetadata/></DeleteRoleResponse>")],
  ["elb", DeleteLoadBalancerCommand, {}, ok(query("DeleteLoadBalancer", ""))],
  ["elbv2", DescribeTargetGroupsCommand, {}, ok(query("DescribeTargetGroups", "<TargetGroups/>"))],
  ["autoscaling", DescribeAutoScalingGroupsCommand, {}, ok(query("DescribeAutoScalingGroups", "<AutoScalingGroups/>"))],
  ["route53", ListHostedZonesCommand, {}, ok("<ListHostedZonesResponse><HostedZones/></ListHostedZonesResponse>")],
  ["route53", ChangeTagsForResourceCommand, zone, ok('<ChangeTagsForResourceResponse xmlns="https://a/"/>')],
  ["s3", ListBucketsCommand, {}, ok("<ListAllMyBucketsResult><Buckets/></ListAllMyBucketsResult>")],
  ["s3", DeleteBucketCommand, { Bucket: "b" }, { status: 204, headers: { "x-amz-request-id": "1" } }],
  ["efs", DescribeFileSystemsCommand, {}, ok('{"FileSystems":[],"Marker":null}')],
  ["efs", DeleteFileSystemCommand, { FileSystemId: "fs-1" }, ok("", 204)],
  ["tagging", GetResourcesCommand, {}, ok('{"PaginationToken":"","ResourceTagMappingList":[]}')],
  ["tagging", UntagResourcesCommand, {}, ok('{"FailedResourcesMap":{}}')],
];

const FOREIGN = [
  ...[200, 302, 403, 404, 407].map((status) => ({ status, body: PAGE })),
  ...[200, 204, 404].map((status) => ({ status })),
  ...["{}", "[]", "null", '{"Marker":"","status":{"ok":true}}', "OK", "<status>ok</status>"].map((body) => ({
    status: 200,
    body,
  })),
  ok("<DescribeVpcsResponse><vpcSet/></DescribeVpcsResponse>"),
  ok('{"MountTargets":[]}'),
  { status: 404, body: '{"code":"RouteNotFound"}' },
];

test.each(CALLS.map((call) => [call[1].name, ...call]))(
  "%s takes its own reply, and no other for a result or for gone",
  async (_, service, Command, input, own) => {
    const call = () => aws[service].send(Command, input);
    expect(await outcome(call, own)).toBe("ok");
    for (const reply of FOREIGN) {
      expect([reply, await outcome(call, reply)]).toEqual([
        reply,
        expect.stringMatching(`^fatal: .*${url} .HTTP ${reply.status}`),
      ]);
    }
    expect(await outcome(call, { status: 502, body: PAGE })).toMatch(`${url} (HTTP 502 Bad Gateway)`);
    if (own.body && !own.body.endsWith("/>"))
      expect(await outcome(call, ok(own.body.slice(0, -4)))).toMatch(/^fatal: .*is cut short/);
  },
);

const listVolumes = () => aws.ec2.all(DescribeVolumesCommand, {}, (page) => page.Volumes);

test("a spoilt reply is asked for again, and is fatal only if it lasts", async () => {
  for (const [cause, spoilt] of Object.entries({
    "is cut short": { ...ok(volumes().slice(0, 50)), hangUp: true },
    "is malformed": ok(volumes("<a></b>")),
    "is empty": ok(""),
  })) {
    expect(await outcome(listVolumes, (n) => (n < 3 ? spoilt : ok(volumes())))).toBe("ok");
    expect([await outcome(listVolumes, spoilt), asked]).toEqual([expect.stringMatching(`^fatal: .*${cause}`), 5]);
  }
});

test("S3's error counts even with status 200, but not as another service's", async () => {
  const remove = () => aws.s3.send(DeleteObjectsCommand, { Bucket: "b", Delete: { Objects: [{ Key: "k" }] } });
  expect(await outcome(remove, ok(`<?xml version="1.0"?>\n  ${error("SlowDown")}\n`))).toMatch(/^throttled/);
  const records = () => listRecords({ id: "Z1", route53: aws.route53 });
  expect(await outcome(records, ok(error("NoSuchBucket"), 404))).toMatch(/^fatal: .*HTTP 404/);
});

describe("a listing", () => {
  const empty = () => emptyBucket(aws.s3, { Bucket: "b", ExpectedBucketOwner: aws.id });
  const bucketWith =
    (versions, uploads, deletion = "") =>
    (_, request) => {
      if (request.includes("versioning"))
        return ok("<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>");
      if (request.includes("uploads")) return ok(`<ListMultipartUploadsResult>${uploads}</ListMultipartUploadsResult>`);
      return ok(
        request.includes("delete")
          ? `<DeleteResult>${deletion}</DeleteResult>`
          : `<ListVersionsResult>${versions}</ListVersionsResult>`,
      );
    };
  const MORE = "<IsTruncated>true</IsTruncated>";

  test("ends when its page token repeats, cycles or is missing", async () => {
    const cycling = (n) => ok(volumes(`<nextToken>${n % 3}</nextToken>`));
    expect([await outcome(listVolumes, cycling), asked]).toEqual([
      expect.stringMatching(/^fatal: ec2:DescribeVolumes.*repeats a page token/),
      4,
    ]);
    const roles = () => aws.iam.all(ListRolesCommand, {}, (page) => page.Roles);
    const records = () => listRecords({ id: "Z1", route53: aws.route53 }, "example.com");
    const sets = (inner) => ok(`<ListResourceRecordSetsResponse>${inner}</ListResourceRecordSetsResponse>`);
    for (const { call, replyWith, token } of [
      { call: roles, replyWith: (inner) => ok(query("ListRoles", inner)), token: "Marker" },
      { call: records, replyWith: sets, token: "NextRecordName" },
      { call: empty, replyWith: (inner) => bucketWith(inner, ""), token: "NextKeyMarker" },
      { call: empty, replyWith: (inner) => bucketWith("", inner), token: "NextKeyMarker" },
    ]) {
      expect(await outcome(call, replyWith(MORE))).toMatch(/^fatal: .*has no page token/);
      expect(await outcome(call, replyWith(`${MORE}<${token}>a.example.com.</${token}>`))).toMatch(/^fatal: .*repeats/);
    }
  });

  test("is refused past the size of one reply, of one text, or of all its pages", async () => {
    const chunk = Buffer.alloc(2 ** 20, " ");
    let sent = 0;
    const endless = new Readable({ read: () => ++sent && endless.push(chunk) });
    expect(await outcome(listVolumes, { status: 200, stream: endless })).toMatch(/^fatal: .*larger than 32 MiB/);
    expect([asked, sent < 100]).toEqual([1, true]);
    for (const inner of [`<a>${"x".repeat(3e6)}</a>`, `<a b="${"<c>".repeat(9)}${"x".repeat(3e6)}"/>`]) {
      expect(await outcome(listVolumes, ok(volumes(inner)))).toMatch(/^fatal: .*more than 1 MiB/);
    }
    const items = [{ ResourceARN: "x".repeat(2 ** 24) }];
    const resources = () => aws.tagging.all(GetResourcesCommand, {}, () => items);
    const page = (n) => ok(JSON.stringify({ PaginationToken: `${n}`, ResourceTagMappingList: [] }));
    expect(await outcome(resources, page)).toMatch(/^fatal: .*exceed 128 MiB/);
  });

  test.each([
    ["Mfa Authentication must be used for this request", /^fatal: .*MFA delete/],
    ["Access Denied", /^denied: .*legal hold.* or s3:DeleteObjectVersion is not granted/],
  ])("of objects whose deletion gets %j names the cause", async (message, expected) => {
    const refusal = error("AccessDenied", message).replace("<Code>", "<Key>k</Key><Code>");
    expect(await outcome(empty, bucketWith("<Version><Key>k</Key></Version>", "", refusal))).toMatch(expected);
  });
});

test("a denial says which policy is at fault", async () => {
  const user = "User: arn:aws:iam::123456789012:user/u is not authorized to perform: ec2:DescribeVolumes";
  for (const [context, cure] of [
    ["with an explicit deny in a service control policy", "a service control policy explicitly denies"],
    ["with an explicit deny in a resource-based policy", "a resource-based policy explicitly denies"],
    ["because no permissions boundary allows the action", "no permissions boundary allows"],
    ["because no VPC endpoint policy allows the action", "no VPC endpoint policy allows"],
    ["because no identity-based policy allows the action", "grant"],
  ]) {
    const reply = ec2Error(403, "UnauthorizedOperation", `${user} ${context}. Encoded message: 4GIOH`);
    expect(await outcome(listVolumes, reply)).toMatch(
      `denied: denied (UnauthorizedOperation); ${cure} ec2:DescribeVolumes`,
    );
  }
});

describe("rejected credentials", () => {
  const REJECTED = ec2Error(401, "AuthFailure");
  const UNKNOWN_KEY = ok(`<ErrorResponse>${error("InvalidClientTokenId")}</ErrorResponse>`, 403);

  test("are checked once for all calls in flight, which then go on", async () => {
    const many = () => Promise.all(Array.from({ length: 10 }, listVolumes));
    expect([await outcome(many, (n) => (n <= 10 ? REJECTED : ok(volumes()))), identities]).toEqual(["ok", 1]);
  });

  test("end the run only if STS keeps rejecting them too", async () => {
    expect(await outcome(listVolumes, REJECTED, () => UNKNOWN_KEY)).toMatch(
      /^AuthenticationFailed: .*InvalidClientTokenId/,
    );
    for (const identity of [(n) => (n === 1 ? UNKNOWN_KEY : ok(IDENTITY)), () => ({ status: 503 })]) {
      expect(await outcome(listVolumes, REJECTED, identity)).toMatch(
        /^fatal: ec2:DescribeVolumes keeps failing with AuthFailure/,
      );
    }
  });
});
