/** Where each request would go. The transport here only records, so nothing is sent. */
import { DescribeAutoScalingGroupsCommand } from "@aws-sdk/client-auto-scaling";
import { DescribeVpcsCommand } from "@aws-sdk/client-ec2";
import { ListRolesCommand } from "@aws-sdk/client-iam";
import { GetResourcesCommand } from "@aws-sdk/client-resource-groups-tagging-api";
import { ListHostedZonesCommand } from "@aws-sdk/client-route-53";
import { DeleteBucketCommand } from "@aws-sdk/client-s3";
import { expect, test } from "@jest/globals";
import { refuseWrongRegion } from "../../../src/platforms/aws/ownership/wrong-region.js";
import { openAccount } from "../../../src/platforms/aws/client/account.js";
import { OwnershipReader } from "../../../src/platforms/aws/ownership/index.js";
import { credentials, hastyRuntime, IDENTITY, sealEnv } from "./wire.js";

const CALLS = {
  autoscaling: (aws) => aws.autoscaling.send(DescribeAutoScalingGroupsCommand, {}),
  ec2: (aws) => aws.ec2.send(DescribeVpcsCommand, {}),
  otherEc2: (aws) => aws.ec2In("us-west-2").send(DescribeVpcsCommand, {}),
  iam: (aws) => aws.iam.send(ListRolesCommand, {}),
  route53: (aws) => aws.route53.send(ListHostedZonesCommand, {}),
  s3: (aws) => aws.s3.send(DeleteBucketCommand, { Bucket: "moved" }),
  tagging: (aws) => aws.tagging.send(GetResourcesCommand, {}),
  globalTagging: (aws) => aws.globalTagging.send(GetResourcesCommand, {}),
  iamTagging: (aws) => aws.iamTagging.send(GetResourcesCommand, {}),
};

/** Checks the host and the signing region of each call's requests. Every bucket is in us-west-2. */
async function expectRoutes(region, { env, entries = {} }, expected) {
  sealEnv({ AWS_ENDPOINT_URL: undefined, ...env });
  let sent = [];
  async function handle({ hostname, headers }) {
    sent.push(`${hostname} ${headers.authorization.split("/")[2]}`);
    const reply = hostname.startsWith("sts")
      ? { statusCode: 200, headers: {}, body: Buffer.from(IDENTITY) }
      : { statusCode: 301, headers: { "x-amz-bucket-region": "us-west-2" }, body: Buffer.alloc(0) };
    return { response: reply };
  }
  const serviceEndpoints = Object.entries(entries).map(([name, host]) => ({ name, url: `https://${String(host)}` }));
  const aws = await openAccount(
    { region, serviceEndpoints, runtime: hastyRuntime(), transport: { handle } },
    credentials,
  );
  const routes = {};
  for (const name of Object.keys(expected)) {
    sent = [];
    await CALLS[name](aws).catch(() => {});
    routes[name] = sent.join(", ");
  }
  expect(routes).toEqual(expected);
}

test("a regional entry serves only the cluster's region, and a global one always", () => {
  const entries = Object.fromEntries(["ec2", "tagging", "s3", "iam"].map((name) => [name, `${name}.invalid`]));
  return expectRoutes(
    "eu-west-1",
    { entries },
    {
      ec2: "ec2.invalid eu-west-1",
      otherEc2: "ec2.us-west-2.amazonaws.com us-west-2",
      tagging: "tagging.invalid eu-west-1",
      globalTagging: "tagging.us-east-1.amazonaws.com us-east-1",
      s3: "s3.invalid eu-west-1, moved.s3.us-west-2.amazonaws.com us-west-2",
      iam: "iam.invalid us-east-1",
    },
  );
});

test("one of AWS's own hosts serves the region that it names, from an entry or from the environment", async () => {
  const west = "tagging.us-gov-west-1.amazonaws.com";
  await expectRoutes(
    "us-gov-east-1",
    { entries: { tagging: west } },
    {
      tagging: "tagging.us-gov-east-1.amazonaws.com us-gov-east-1",
      globalTagging: `${west} us-gov-west-1`,
    },
  );
  const link = "vpce-0a1b-c2d3.ec2.eu-west-1.vpce.amazonaws.com";
  await expectRoutes(
    "eu-west-1",
    { env: { AWS_ENDPOINT_URL_EC2: `https://${link}` } },
    {
      ec2: `${link} eu-west-1`,
      otherEc2: "ec2.us-west-2.amazonaws.com us-west-2",
    },
  );
});

test("FIPS and dual-stack apply to all but a custom endpoint, and FIPS not to the tagging API", async () => {
  const entries = { route53: "dns.invalid" };
  await expectRoutes(
    "us-gov-east-1",
    { env: { AWS_USE_FIPS_ENDPOINT: "true" } },
    {
      autoscaling: "autoscaling.us-gov-east-1.amazonaws.com us-gov-east-1",
      globalTagging: "tagging.us-gov-west-1.amazonaws.com us-gov-west-1",
    },
  );
  await expectRoutes(
    "us-east-2",
    { env: { AWS_USE_FIPS_ENDPOINT: "true" }, entries },
    {
      ec2: "ec2-fips.us-east-2.amazonaws.com us-east-2",
      tagging: "tagging.us-east-2.amazonaws.com us-east-2",
      route53: "dns.invalid us-east-1",
    },
  );
  await expectRoutes(
    "us-east-2",
    { env: { AWS_USE_DUALSTACK_ENDPOINT: "true" }, entries },
    {
      ec2: "ec2.us-east-2.api.aws us-east-2",
      route53: "dns.invalid us-east-1",
    },
  );
});

test("under FIPS, a region with no such endpoint does not hold up the search for the cluster's home", async () => {
  sealEnv({ AWS_ENDPOINT_URL: undefined, AWS_USE_FIPS_ENDPOINT: "true" });
  let other;
  async function handle({ hostname }) {
    if (hostname.includes(other))
      throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" });
    const regions = `<DescribeRegionsResponse><regionInfo><item><regionName>${other}</regionName></item></regionInfo></DescribeRegionsResponse>`;
    return {
      response: { statusCode: 200, headers: {}, body: Buffer.from(hostname.startsWith("sts") ? IDENTITY : regions) },
    };
  }
  const runtime = hastyRuntime();
  const account = await openAccount({ region: "us-east-2", runtime, transport: { handle } }, credentials);
  const ownership = new OwnershipReader(
    { identifiers: [{ "kubernetes.io/cluster/a-x7k2p": "owned" }] },
    { optionName: String },
  );
  const review = () => refuseWrongRegion({ ...account, ownership }, [{ kind: "iam:role", id: "a" }], []);
  other = "eu-west-1";
  await review();
  expect([...runtime.warnings]).toEqual([expect.stringMatching(/closed.*eu-west-1/)]);
  other = "us-west-2";
  await expect(review()).rejects.toThrow(/us-west-2 could not be searched.*FIPS/);
});

test.each([
  ["cn-north-1", "cn-north-1", "cn-northwest-1", "amazonaws.com.cn"],
  ["cn-northwest-1", "cn-north-1", "cn-northwest-1", "amazonaws.com.cn"],
  ["us-iso-west-1", "us-iso-east-1", "us-iso-east-1", "c2s.ic.gov"],
  ["us-isob-west-1", "us-isob-east-1", "us-isob-east-1", "sc2s.sgov.gov"],
  ["us-isof-east-1", "us-isof-south-1", "us-isof-south-1", "csp.hci.ic.gov"],
  ["eusc-de-east-1", "eusc-de-east-1", "eusc-de-east-1", "amazonaws.eu"],
])("from %s, IAM is in %s and Route 53 in %s", (region, iam, route53, suffix) =>
  expectRoutes(
    region,
    { entries: { iam: "iam.invalid", route53: "dns.invalid" } },
    {
      iam: `iam.invalid ${iam}`,
      route53: `dns.invalid ${route53}`,
      iamTagging: `tagging.${iam}.${suffix} ${iam}`,
      globalTagging: `tagging.${route53}.${suffix} ${route53}`,
    },
  ),
);
