import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { scratch, teardown } from "../../support/command.js";

const [UUID, OTHER_UUID] = ["11111111", "99999999"].map((start) => `${start}-2222-4333-8444-555555555555`);
const [ID, PROD] = ["demo-x7k2p", "prod-m4n8q"];
const NAMES = { clusterName: "demo", clusterID: UUID, infraID: ID };
const owned = (id) => ({ [`kubernetes.io/cluster/${id}`]: "owned" });
const capa = (id) => ({ [`sigs.k8s.io/cluster-api-provider-aws/cluster/${id}`]: "owned" });
const aws = (identifier, more) => ({ aws: { region: "us-east-1", identifier, ...more } });
const openstack = (identifier) => ({ openstack: { cloud: "lab", identifier } });
const { dir, remove } = scratch();
afterAll(remove);

test.each([
  [
    `infraID is ${ID}, but openstack.identifier names the cluster ${PROD}`,
    { infraID: ID, ...openstack({ tectonicClusterID: PROD }) },
  ],
  [
    `infraID is ${ID}, but aws.identifier names the cluster prod`,
    { infraID: ID, clusterName: "prod", ...aws([owned("prod")]) },
  ],
  [
    `clusterID is ${UUID}, but aws.identifier names the cluster ${OTHER_UUID}`,
    { ...NAMES, ...aws([owned(ID), { openshiftClusterID: OTHER_UUID }]) },
  ],
  [`aws.identifier names two clusters, ${ID} and ${PROD}`, aws([owned(ID), capa(PROD)])],
  [`--infra-id gives ${ID}`, openstack({ openshiftClusterID: PROD }), "--infra-id", ID],
])("the command exits 2 where %s", async (cause, file, ...flags) => {
  writeFileSync(join(dir, "metadata.json"), JSON.stringify(file));
  const { code, stdout, stderr } = await teardown(["destroy", "cluster", "--dir", dir, "--dry-run", ...flags]);
  expect([code, stdout + stderr]).toEqual([2, expect.stringContaining(cause)]);
});
