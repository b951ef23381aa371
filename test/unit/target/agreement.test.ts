import { describe, expect, test } from "@jest/globals";
import { pinOf, resolveTarget } from "../../../src/controllers/deprovision/target.js";
import { destroy, destroyBootstrap } from "../../../src/index.js";
import { checkTarget } from "../../../src/target/check.js";

const [UUID, OTHER_UUID] = ["11111111", "99999999"].map((start) => `${start}-2222-4333-8444-555555555555`);
const [ID, PROD] = ["demo-x7k2p", "prod-m4n8q"];
const NAMES = { clusterName: "demo", clusterID: UUID, infraID: ID };
const owned = (id) => ({ [`kubernetes.io/cluster/${id}`]: "owned" });
const capa = (id) => ({ [`sigs.k8s.io/cluster-api-provider-aws/cluster/${id}`]: "owned" });
const aws = (identifier, more) => ({ aws: { region: "us-east-1", identifier, ...more } });
const openstack = (identifier) => ({ openstack: { cloud: "lab", identifier } });
const libvirt = { libvirt: { uri: "test:///default" } };
const TODAY = {
  ...NAMES,
  ...aws([owned(ID), { openshiftClusterID: UUID }, capa(ID)], { clusterDomain: "demo.example.com" }),
};

function resolve(spec, file) {
  const platform = { [Object.keys(file).at(-1)]: {} };
  const metadata = { "metadata.json": Buffer.from(JSON.stringify(file)) };
  return resolveTarget({ metadataJSONSecretRef: { name: "m" }, platform, ...spec }, { metadata });
}

describe.each([false, true])("a spec, with ofHive %s", (ofHive) => {
  test.each([
    [PROD, { infraID: "test-x7k2p" }, openstack({ openshiftClusterID: PROD })],
    [PROD, { infraID: ID }, openstack({ tectonicClusterID: PROD })],
    [PROD, { infraID: ID }, { clusterName: "demo", ...openstack({ openshiftClusterID: PROD }) }],
    [PROD, { infraID: ID, clusterName: PROD }, openstack({ openshiftClusterID: PROD })],
    [PROD, { infraID: ID, clusterID: PROD }, aws([owned(PROD)])],
    [PROD, { infraID: ID }, aws([{ "elbv2.k8s.aws/cluster": PROD }])],
    ["prod", { infraID: ID }, { clusterName: "prod", ...aws([owned("prod")]) }],
    ["prod", { infraID: ID, clusterID: UUID }, { clusterName: "prod", ...aws({ tectonicClusterID: UUID }) }],
    ["prod", { infraID: ID }, { clusterName: "prod", ...libvirt }],
    [`nothing of ${ID}`, { infraID: ID }, openstack({ tectonicClusterID: UUID })],
    [UUID, { clusterID: OTHER_UUID }, { infraID: ID, ...aws([owned(ID), { openshiftClusterID: UUID }]) }],
    [UUID, { clusterID: OTHER_UUID }, openstack({ openshiftClusterID: UUID })],
    [UUID, { clusterID: OTHER_UUID }, TODAY],
    [ID, { infraID: PROD }, TODAY],
    ["us-east-1", { platform: { aws: { region: "us-east-2" } } }, TODAY],
  ])("is refused, naming %s, where it has %j and the file %j", (named, spec, file) => {
    expect(() => resolve({ ...spec, ofHive }, file)).toThrow(
      expect.objectContaining({ outcome: "Refused", message: expect.stringContaining(named) }),
    );
  });

  // The digests are those that release 0.1.0 pinned.
  test.each([
    ["b254c11733a6a353e73ce20db23618c2", { clusterName: "demo", ...aws({ tectonicClusterID: UUID }) }],
    ["e71aa19b211ca8a34e4831cdea86c3d9", { clusterName: "demo", ...aws([{ tectonicClusterID: UUID }, owned("demo")]) }],
    ["6bb24c45de2ef4e59a9265116160d427", { ...NAMES, ...aws([{ openshiftClusterID: UUID }, owned("demo")]) }],
    ["7bc60adfde70684490b21728d90acea8", TODAY],
    ["c2e2d5283488faf8ff1f0b2631be5fb4", { ...NAMES, ...aws([owned(ID), capa(ID)], { clusterDomain: "example.com" }) }],
    ["3d3f1cd5557e38582e269a3fcf079ce5", { clusterName: "demo", ...openstack({ tectonicClusterID: UUID }) }],
    [
      "15bf5749a135a9efe1a057a18063ac2a",
      { clusterName: "demo", clusterID: UUID, ...openstack({ openshiftClusterID: UUID }) },
    ],
    ["354ef089acedfdfd06bf2b7dbc910d1e", { ...NAMES, ...openstack({ openshiftClusterID: ID }) }],
    ["51cbe9a12c7841e310bbea3003cf9f40", { clusterName: "demo", libvirt: { uri: "qemu:///system" } }],
  ])("keeps the pin %s with what an installer or Hive wrote: %j", (digest, file) => {
    expect(pinOf(resolve({ ...NAMES, baseDomain: "example.com", ofHive }, file)).digest).toBe(digest);
  });

  test("may give the infraID of a long name with dots", () => {
    const infraID = "my-long-cluster-name-x7k2p";
    expect(resolve({ infraID, ofHive }, { clusterName: "my.long.cluster.name.eu", ...libvirt }).infraID).toBe(infraID);
  });
});

describe("a spec of Hive's", () => {
  const HIVE = { ...NAMES, baseDomain: "example.com", ofHive: true };

  test.each([{ clusterName: "other" }, { baseDomain: "example.org" }])("gives way to the file in %j", (change) => {
    expect(resolve({ ...HIVE, ...change }, TODAY)).toEqual(resolve({}, TODAY));
  });

  test("lends its base domain to no other name, and never makes that the cluster's own domain", () => {
    const old = (clusterName, clusterDomain) => ({ ...NAMES, clusterName, ...aws([owned(ID)], { clusterDomain }) });
    expect(resolve(HIVE, old("other")).clusterDomain).toBeUndefined();
    expect(resolve({ ...HIVE, clusterName: "example" }, old("example", "example.com")).clusterDomain).toBe(
      "example.example.com",
    );
  });
});

describe("the library", () => {
  const site = { cloud: "lab", region: "us-east-1", infraID: ID };

  test.each([
    ["aws", [owned(PROD)]],
    ["aws", [{ openshiftClusterID: PROD }]],
    ["aws", [{ openshiftClusterID: UUID }, capa(PROD)]],
    ["openstack", [{ openshiftClusterID: PROD }]],
  ])("refuses an infraID with the %s identifiers %j", async (platform, identifiers) => {
    for (const run of [destroy, destroyBootstrap]) {
      const report = await run({ ...site, platform, identifiers }, { dryRun: true, access: { ambient: false } });
      expect(report).toMatchObject({
        outcome: "InvalidInput",
        message: expect.stringContaining(`the cluster ${PROD}`),
      });
    }
  });

  test("takes further identifiers beside the cluster's own, which is how owner tags are given", () => {
    const identifiers = [owned(ID), owned("alpha")];
    expect(checkTarget({ ...site, platform: "aws", identifiers }).identifiers).toEqual(identifiers);
  });
});
