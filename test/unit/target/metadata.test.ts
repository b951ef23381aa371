import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Failure } from "../../../src/engine/errors.js";
import { formatMetadata, parseMetadata } from "../../../src/target/metadata.js";

const UUID = "11111111-2222-4333-8444-555555555555";
const OWNED = { "kubernetes.io/cluster/demo-x7k2p": "owned" };
const CAPA = { "sigs.k8s.io/cluster-api-provider-aws/cluster/demo-x7k2p": "owned" };
const NAMES = { clusterName: "demo", clusterID: UUID, infraID: "demo-x7k2p" };
const IDENTIFIERS = [OWNED, { openshiftClusterID: UUID }, CAPA];
const ACCESS = {
  region: "eu-west-1",
  serviceEndpoints: [{ name: "ec2", url: "https://ec2.example.com" }],
  clusterDomain: "demo.example.com",
  hostedZoneRole: "arn:aws:iam::111122223333:role/dns",
};
const CURRENT = { ...NAMES, aws: { ...ACCESS, identifier: IDENTIFIERS }, featureSet: "", customFeatureSet: null };
const TARGET = { platform: "aws", ...NAMES, ...ACCESS, identifiers: IDENTIFIERS };
const TEXT = JSON.stringify(CURRENT, undefined, 2);

const parse = (input, fallback?) =>
  parseMetadata(
    typeof input === "string" || Buffer.isBuffer(input) ? input : JSON.stringify(input),
    "m.json",
    fallback,
  );
const withAws = (fields) => ({ ...CURRENT, aws: { ...CURRENT.aws, ...fields } });

function refusal(input) {
  try {
    parse(input);
  } catch (error) {
    expect(error).toBeInstanceOf(Failure);
    expect(error.outcome).toBe("InvalidInput");
    expect(error.message).toMatch(/^m\.json: /);
    return error.message;
  }
  throw new Error("The input was accepted");
}

describe.each([
  [
    "AWS with one map",
    { clusterName: "demo", aws: { region: "us-east-1", identifier: { tectonicClusterID: UUID } } },
    { platform: "aws", clusterName: "demo", region: "us-east-1", identifiers: [{ tectonicClusterID: UUID }] },
  ],
  [
    "AWS with a list of maps and no infraID",
    {
      clusterName: "demo",
      aws: {
        region: "us-east-1",
        identifier: [{ tectonicClusterID: UUID }, { "kubernetes.io/cluster/demo": "owned" }],
      },
    },
    {
      platform: "aws",
      clusterName: "demo",
      region: "us-east-1",
      identifiers: [{ tectonicClusterID: UUID }, { "kubernetes.io/cluster/demo": "owned" }],
    },
  ],
  ["today's AWS", CURRENT, TARGET],
  [
    "AWS with no identifier",
    { ...NAMES, aws: { region: "us-east-1" } },
    { platform: "aws", ...NAMES, region: "us-east-1", identifiers: [OWNED, CAPA, { openshiftClusterID: UUID }] },
  ],
  [
    "OpenStack with a region",
    { clusterName: "demo", openstack: { region: "regionOne", cloud: "lab", identifier: { tectonicClusterID: UUID } } },
    { platform: "openstack", clusterName: "demo", cloud: "lab", identifiers: [{ tectonicClusterID: UUID }] },
  ],
  [
    "today's OpenStack",
    { ...NAMES, openstack: { cloud: "lab", identifier: { openshiftClusterID: "demo-x7k2p" } } },
    { platform: "openstack", ...NAMES, cloud: "lab", identifiers: [{ openshiftClusterID: "demo-x7k2p" }] },
  ],
  [
    "libvirt with no infraID",
    { clusterName: "demo", libvirt: { uri: "qemu+tcp://192.0.2.1/system" } },
    { platform: "libvirt", clusterName: "demo", uri: "qemu+tcp://192.0.2.1/system" },
  ],
  [
    "libvirt",
    { ...NAMES, libvirt: { uri: "qemu:///system" } },
    { platform: "libvirt", ...NAMES, uri: "qemu:///system" },
  ],
])("a file for %s", (_shape, file, target) => {
  test("gives its target", () => expect(parse(file)).toEqual(target));
  test("gives that target again once written out", () => expect(parse(formatMetadata(parse(file)))).toEqual(target));
});

test("an OpenStack file with no cloud takes the one given, and a file's own cloud wins", () => {
  const block = { identifier: { tectonicClusterID: UUID } };
  expect(parse({ openstack: block }, () => "given").cloud).toBe("given");
  expect(parse({ openstack: { ...block, cloud: "lab" } }, () => "given").cloud).toBe("lab");
  expect(refusal({ openstack: block })).toContain("openstack.cloud is missing");
});

const utf16 = () => Buffer.from(`\ufeff${TEXT}`, "utf16le");
test.each([
  ["a byte-order mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16", utf16()],
  ["big-endian UTF-16", utf16().swap16()],
  ["CRLF and blank lines", `\r\n${TEXT.replaceAll("\n", "\r\n")}\r\n\r\n`],
  [
    "field names in capitals",
    TEXT.replace(/"(clusterName|infraID|aws|region|identifier|url)"/g, (name) => name.toUpperCase()),
  ],
  ["spaces around values", TEXT.replace(/: "([^"]+)"/g, ': " $1\\t"')],
  ["unknown fields", { ...withAws({ partition: [1] }), note: { by: "ci" } }],
  ["another platform set to null", { ...CURRENT, azure: null }],
  ["a field repeated with its value", TEXT.replace("{", '{"infraId": "demo-x7k2p",')],
  ["a domain in capitals with a final dot", withAws({ clusterDomain: "Demo.Example.COM.", region: "EU-West-1" })],
  ["an endpoint with no scheme", withAws({ serviceEndpoints: [{ name: "EC2", url: "ec2.example.com" }] })],
])("a file with %s gives the same target as a clean one", (_form, input) => {
  expect(parse(input)).toEqual(TARGET);
});

test("tag keys keep their letter case", () => {
  expect(parse(withAws({ identifier: [{ ...OWNED, Team: "Blue" }] })).identifiers).toEqual([
    { ...OWNED, Team: "Blue" },
  ]);
});

test.each(["example.com", "demo2.example.com", "other.demo.example.com", ""])(
  'the clusterDomain "%s", which is not the cluster\'s own, is dropped',
  (clusterDomain) => expect(parse(withAws({ clusterDomain })).clusterDomain).toBeUndefined(),
);

test.each([
  ["nothing", " \n", "it is empty"],
  ["its end cut off", TEXT.slice(0, -1), "cut short"],
  ["a comma too many", '{\n"infraID": "a",\n}', "line 3, column 1"],
  ["a comment", `// demo\n${TEXT}`, "a comment"],
  ["curly quotes", "{“infraID”: “a”}", "straight double quotes"],
  ["YAML", "infraID: demo", "not valid JSON"],
  ["two objects", TEXT + TEXT, "more text after"],
  ["a list", [CURRENT], "one JSON object"],
  ["no platform", NAMES, "names no platform"],
  ["two platforms", { ...CURRENT, libvirt: { uri: "qemu:///system" } }, "several platforms (aws, libvirt)"],
  ["an unsupported platform", { ...NAMES, ibmcloud: {} }, "ibmcloud is not supported"],
  ["no region", withAws({ region: undefined }), "aws.region is missing"],
  ["a zone for a region", withAws({ region: "us-east-1a" }), "aws.region is an availability zone"],
  ["a host for a region", withAws({ region: "example.com/" }), "aws.region is not the name of a region"],
  ["a number for a name", { ...CURRENT, clusterName: 7 }, "clusterName must be a string"],
  ["a wildcard for an infraID", { infraID: "demo-*", libvirt: { uri: "qemu:///system" } }, "infraID may hold only"],
  ["a password in a URI", { ...NAMES, libvirt: { uri: "qemu+ssh://core:pw@[::1]:22/system" } }, "uri holds a password"],
  ["no name at all for libvirt", { infraID: " ", libvirt: { uri: "qemu:///system" } }, "infraID is missing"],
  ["a field with two values", TEXT.replace("{", '{"InfraID": "prod-aaaaa",'), "infraID is given more than once"],
  ["an infraID that its tags contradict", { ...CURRENT, infraID: "prod-aaaaa" }, "names the cluster demo-x7k2p"],
  [
    "an endpoint with no URL",
    withAws({ serviceEndpoints: [{ name: "ec2" }] }),
    "aws.serviceEndpoints[0].url is missing",
  ],
  ["more than 1 MiB", TEXT.padEnd(2 ** 20 + 1), "larger than 1 MiB"],
  ["nesting without end", "[".repeat(500_000), "more than 64 levels"],
])("a file with %s is refused with the cause", (_fault, input, cause) => {
  expect(refusal(input)).toContain(cause);
});

test("the limits are exact", () => {
  const nested = (depth) => TEXT.replace("{", `{"x": ${"[".repeat(depth - 1)}${"]".repeat(depth - 1)},`);
  expect(parse(TEXT.padEnd(2 ** 20))).toEqual(TARGET);
  expect(parse(nested(64))).toEqual(TARGET);
  expect(refusal(nested(65))).toContain("64 levels");
});

test.each([
  [[], "is empty"],
  [[OWNED, {}], "would match everything"],
  [[{ openshiftClusterID: "" }], "empty key or value"],
  [[{ "kubernetes.io/cluster/": "owned" }], "no cluster ID"],
  [[{ "kubernetes.io/cluster/demo-*": "owned" }], "wildcard"],
  [[{ openshiftClusterID: "????" }], "wildcard"],
  [[{ "kubernetes.io/cluster/demo-x7k2p": "shared" }], "does not own"],
  [[{ "kubernetes.io/cluster/demo-x7k2p": "true" }], 'only with the value "owned"'],
  [[OWNED, { env: "prod" }], "no key that identifies a cluster"],
  [[{ cluster: "true" }], "no key that identifies a cluster"],
  [[{ openshiftClusterID: null }], "is missing"],
  [["kubernetes.io/cluster/demo-x7k2p"], "must be a map"],
])("the identifier %j could match too much, and is refused", (identifier, cause) => {
  const message = refusal(withAws({ identifier }));
  expect(message).toContain("aws.identifier");
  expect(message).toContain(cause);
});

test("a refusal never quotes a password in the file", () => {
  const text = JSON.stringify({ ...NAMES, vsphere: { password: "hunter2" } });
  for (const input of [text, text.replace('"hunter2"', "hunter2"), text.slice(0, -3)]) {
    expect(refusal(input)).not.toContain("hunter2");
  }
});

test("any value in any field gives a target or a refusal, never a crash", () => {
  const field = fc.constantFrom(...Object.keys(CURRENT), ...Object.keys(CURRENT.aws));
  const property = fc.property(field, fc.jsonValue(), (name, value) => {
    try {
      const target = parse(name in CURRENT ? { ...CURRENT, [name]: value } : withAws({ [name]: value }));
      return target.identifiers.length > 0 && target.identifiers.every((tags) => Object.keys(tags).length > 0);
    } catch (error) {
      return error instanceof Failure;
    }
  });
  expect(fc.check(property, { seed: 1, numRuns: 1000 }).counterexample).toBeNull();
});
