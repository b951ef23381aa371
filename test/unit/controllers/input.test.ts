import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { clusterDeprovisionSchema } from "../../../src/api/clusterdeprovision.js";
import { specSchema } from "../../../src/api/deprovision-spec.js";
import { resultSchema } from "../../../src/controllers/deprovision/attempt.js";
import { findingsOf } from "../../../src/controllers/deprovision/findings.js";
import { optionsOf } from "../../../src/controllers/deprovision/hive/annotations.js";
import { terminationMessage } from "../../../src/controllers/deprovision/jobs/files.js";
import { jobManifest } from "../../../src/controllers/deprovision/jobs/manifest.js";
import { pinOf, resolveTarget } from "../../../src/controllers/deprovision/target.js";
import { ROOT } from "../../support/command.js";

const identifier = [{ "kubernetes.io/cluster/demo-x7k2p": "owned" }, { openshiftClusterID: "c0ffee" }];
const FILE = {
  clusterName: "demo",
  clusterID: "c0ffee",
  infraID: "demo-x7k2p",
  aws: { region: "us-east-1", identifier, clusterDomain: "demo.example.com" },
};
const withAws = (aws) => ({ ...FILE, aws: { ...FILE.aws, ...aws } });

const resolve = (spec, file = FILE) =>
  resolveTarget(specSchema.parse({ metadataConfigMapRef: { name: "m" }, platform: { aws: {} }, ...spec }), {
    metadata: { "metadata.json": Buffer.from(JSON.stringify(file)) },
  });

describe("a spec with metadata", () => {
  test.each([
    ["spec.infraID", { infraID: "demo-x7k2p2" }],
    ["spec.clusterID", { clusterID: "other" }],
    ["spec.clusterName", { clusterName: "demo2" }],
    ["spec.baseDomain", { baseDomain: "example.org" }],
    ["spec.platform.aws.region", { platform: { aws: { region: "us-east-2" } } }],
    ["spec.platform gives", { platform: { openstack: {} } }],
  ])("is refused where %s disagrees", (field, spec) => {
    expect(() => resolve(spec)).toThrow(
      expect.objectContaining({ outcome: "Refused", message: expect.stringContaining(field) }),
    );
  });

  test("is refused where the file has no infraID but its tags name another cluster", () => {
    expect(() => resolve({ infraID: "other-b8m4q" }, { ...FILE, infraID: undefined })).toThrow(
      "spec.infraID gives other-b8m4q",
    );
  });

  test("agrees whatever its spaces, and the letter case of its region and domain", () => {
    const spec = {
      infraID: " demo-x7k2p ",
      clusterID: "",
      baseDomain: "Example.COM.",
      platform: { aws: { region: "US-East-1" } },
    };
    expect(resolve(spec)).toEqual(resolve({}));
  });

  test.each([undefined, "example.com"])("supplies the domain where the file has %s", (clusterDomain) => {
    expect(resolve({ baseDomain: "example.com" }, withAws({ clusterDomain })).clusterDomain).toBe("demo.example.com");
  });
});

describe("a pin", () => {
  const pin = pinOf(resolve({}), undefined);

  test("accepts the same target in another order", () => {
    expect(pinOf(resolve({}, withAws({ identifier: identifier.toReversed() })), pin)).toBe(pin);
  });

  test.each([
    { region: "us-east-2" },
    { identifier: [...identifier, { openshiftClusterID: "other" }] },
    { identifier: [Object.assign({}, ...identifier)] },
    { clusterDomain: "demo.example.org" },
    { hostedZoneRole: "arn:aws:iam::222222222222:role/dns" },
    { serviceEndpoints: [{ name: "ec2", url: "https://ec2.example" }] },
  ])("refuses %j", (change) => {
    expect(() => pinOf(resolve({}, withAws(change)), pin)).toThrow("is pinned to demo-x7k2p in us-east-1");
  });
});

describe("a ClusterDeployment's annotations", () => {
  test.each(["ec2:volume, vol-1", "ec2:volume\r\nvol-1\n", '["ec2:volume", "vol-1"]', "- ec2:volume\n- vol-1"])(
    "give a list as %j",
    (text) => {
      expect(optionsOf({ "teardown.dev/keep": text }).keep).toEqual(["ec2:volume", "vol-1"]);
    },
  );

  test("keep the pairs of one owner tag together, and take flag-style names", () => {
    const annotations = {
      "teardown.dev/ownerTags": "a=1,b=2",
      "teardown.dev/dry-run": " True ",
      "teardown.dev/timeout": "1d",
      other: "x",
    };
    expect(optionsOf(annotations)).toEqual({ ownerTags: ["a=1,b=2"], dryRun: true, suspend: false, timeout: "86400s" });
  });

  test.each([
    ["dryRun", "yes"],
    ["keep", '["a"'],
    ["keep", '[{"a": 1}]'],
    ["expectAccount", " "],
    ["timeout", "soon"],
    ["runner", "Pod"],
    ["kep", "vol-1"],
  ])("are refused by name where %s is %j", (name, text) => {
    expect(() => optionsOf({ [`teardown.dev/${name}`]: text })).toThrow(
      `annotation teardown.dev/${name} cannot be used`,
    );
  });
});

describe("what is written", () => {
  const many = Array.from({ length: 5000 }, (_, i) => ({
    kind: `kind-${i % 60}`,
    id: `id-${i}`,
    name: '雲"\u0001'.repeat(300),
    evidence: "tag",
    reason: "r".repeat(3000),
  }));
  const remaining = many.map((entry) => ({ ...entry, blockedBy: many }));
  const findings = findingsOf(
    { planned: many, kept: many, remaining, related: many, unchecked: [] },
    many.map(({ name }) => name),
  );

  test("to a status is bounded, and still counts everything", () => {
    expect(Buffer.byteLength(JSON.stringify(findings))).toBeLessThan(400_000);
    expect([findings.related.length, findings.relatedCount]).toEqual([20, 5000]);
    expect(findings.plan.reduce((sum, { count }) => sum + count, 0)).toBe(5000);
  });

  test("to a termination message fits it, and can be read back", () => {
    const text = terminationMessage({ outcome: "Incomplete", message: "\u0001".repeat(2000), ...findings });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4096);
    expect(resultSchema.parse(JSON.parse(text)).outcome).toBe("Incomplete");
  });

  test("to a Job has a valid name, nothing that the kubelet expands, and no password from the environment", () => {
    const spec = specSchema.parse({ infraID: "demo", platform: { aws: {} }, keep: ["tag:a=$(HOME)$$"] });
    const object = {
      apiVersion: "v",
      kind: "K",
      metadata: { namespace: "n", name: `a.${"b".repeat(37)}.${"c".repeat(200)}`, uid: "u" },
    };
    const { env } = process;
    process.env = { HTTPS_PROXY: "http://user:password@proxy.example", NO_PROXY: ".svc", AWS_SECRET_ACCESS_KEY: "key" };
    const job = jobManifest({ object, revision: "1" }, { spec }, "", "image");
    process.env = env;
    const [container] = job.spec.template.spec.containers;
    expect(job.metadata.name).toMatch(/^[a-z0-9][a-z0-9-]{0,62}$/);
    expect(container.args.join()).not.toContain("$");
    expect(JSON.parse(container.args[2]).spec.keep).toEqual(spec.keep);
    expect(container.env).toEqual([{ name: "NO_PROXY", value: ".svc" }]);
  });
});

describe("what is shipped", () => {
  test("the manual has every field of the spec and the status", () => {
    const page = readFileSync(join(ROOT, "docs/clusterdeprovision.md"), "utf8");
    const { spec, status } = clusterDeprovisionSchema.shape;
    const fields = Object.keys({ ...spec.shape, ...status.unwrap().shape }).filter((field) => field !== "conditions");
    expect(fields.filter((field) => !page.includes(`\`${field}\``))).toEqual([]);
  });
});
