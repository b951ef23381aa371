/** `destroy cluster --kubeconfig`, against a real API server that holds what OpenShift's does. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { scratch, teardown, until } from "../../support/command.js";
import { schemalessCrd, startKube } from "../../support/kube.js";
import { createVolume, onTerminal, ownerTag, smallCluster, tagged } from "./fixtures.js";

const ID = "prod-x7k2p";
const UUID = "0b7c1c5e-6f0e-4a55-9d3c-2f1f4f6f8a11";
const GROUP = "config.openshift.io";
const folder = scratch();
let aws, kube, prod;

const config = (kind, name, fields) => ({ apiVersion: `${GROUP}/v1`, kind, metadata: { name }, ...fields });
const infrastructure = (status = {}) =>
  config("Infrastructure", "cluster", {
    status: {
      infrastructureName: ID,
      controlPlaneTopology: "HighlyAvailable",
      platform: "AWS",
      platformStatus: { type: "AWS", aws: { region: "us-east-1" } },
      ...status,
    },
  });
const volume = (name, persistentVolumeReclaimPolicy, source) => ({
  apiVersion: "v1",
  kind: "PersistentVolume",
  metadata: { name },
  spec: { capacity: { storage: "1Gi" }, accessModes: ["ReadWriteOnce"], persistentVolumeReclaimPolicy, ...source },
});
const csi = (driver, volumeHandle) => ({ csi: { driver: `${driver}.csi.aws.com`, volumeHandle } });

const run = (flags, env = {}) =>
  teardown(["destroy", "cluster", ...flags, "-o", "json"], { env: { ...aws.env, ...env }, cwd: folder.dir });
const destroy = (...flags) => run(["--kubeconfig", kube.kubeconfig, ...flags]);
const exists = async (id) => (await aws.inventory()).some((line) => line.includes(id));

async function expectUntouched({ code, report }, expectedCode, text) {
  expect({ code, message: report.message }).toEqual({ code: expectedCode, message: expect.stringContaining(text) });
  expect(await aws.writes()).toEqual([]);
}

beforeAll(async () => {
  [aws, kube] = await Promise.all([startAws(), startKube()]);
}, 400_000);
afterAll(async () => {
  aws.stop();
  await kube.stop();
  folder.remove();
});

test("a cluster that is not OpenShift is no target", async () => {
  await expectUntouched(await destroy("--yes"), 2, "not an OpenShift 4 cluster");
});

describe("an OpenShift cluster", () => {
  beforeAll(async () => {
    const kinds = { Infrastructure: "infrastructures", ClusterVersion: "clusterversions", DNS: "dnses" };
    await kube.apply(...Object.entries(kinds).map(([kind, plural]) => schemalessCrd(GROUP, kind, plural)));
    await kube.established();
  });
  beforeEach(async () => {
    await aws.reset();
    await aws.configure({ regions: ["us-east-1"] });
    await kube.kubectl("delete", "pv", "--all", "--wait=false");
    for (const { metadata } of (await kube.get("pv"))?.items ?? [])
      await kube.kubectl("patch", "pv", metadata.name, "-p", '{"metadata":{"finalizers":null}}').catch(() => {});
    await kube.apply(
      infrastructure(),
      config("ClusterVersion", "version", { spec: { clusterID: UUID } }),
      config("DNS", "cluster", { spec: { baseDomain: "prod.example.com" } }),
    );
    prod = await smallCluster(aws, folder.dir, ID);
  });

  test("says what it is, and its plan is shown and asked about", async () => {
    const { report } = await destroy("--dry-run");
    expect(report.target).toMatchObject({
      platform: "aws",
      region: "us-east-1",
      infraID: ID,
      clusterID: UUID,
      clusterName: "prod",
    });
    await expectUntouched(await destroy(), 5, "no terminal");
    await expectUntouched(await destroy("--yes", "--infra-id", "other-x7k2p"), 2, `has ${ID}`);
    await expectUntouched(await destroy("--yes", "--context", "absent"), 2, "absent");
    const terminal = onTerminal(["destroy", "cluster", "--kubeconfig", kube.kubeconfig], aws.env);
    await until("the question", () => terminal.screen.includes("[y/N]"));
    expect(terminal.screen).toContain(prod.volume);
    terminal.type("y\n");
    expect([await terminal.exitCode, await exists(prod.vpc)]).toEqual([0, false]);
  });

  test("is never taken from the environment", async () => {
    const env = { KUBECONFIG: kube.kubeconfig };
    await expectUntouched(await run(["--yes"], env), 2, "metadata.json");
    await expectUntouched(await run(["--yes", "--context", "rig"], env), 2, "--context needs --kubeconfig");
    await expectUntouched(await run(["--yes", "--kubeconfig", ""], env), 2, "empty");
  });

  test("keeps retained volumes of each driver, and tags them before anything else, for the next run", async () => {
    const machine = { ImageId: "ami-12345678", MinCount: 1, MaxCount: 1, SubnetId: prod.subnet };
    await aws.api("ec2").run_instances({ ...machine, ...tagged("instance", ownerTag(ID)) });
    const [inTree, deleted] = [await createVolume(aws, ownerTag(ID)), await createVolume(aws, ownerTag(ID))];
    const Tags = [{ Key: `kubernetes.io/cluster/${ID}`, Value: "owned" }];
    const { FileSystemId } = await aws.api("efs").create_file_system({ CreationToken: "shared", Tags });
    await kube.apply(
      volume("orders", "Retain", csi("ebs", prod.volume)),
      volume("legacy", "Retain", { awsElasticBlockStore: { volumeID: `aws://us-east-1a/${inTree}` } }),
      volume("uploads", "Retain", csi("efs", `${FileSystemId}:/uploads`)),
      volume("filer", "Retain", { nfs: { server: "filer.example.com", path: "/exports" } }),
      volume("cache", "Delete", csi("ebs", deleted)),
    );
    const { code, report } = await destroy("--yes");
    expect([code, await exists(deleted)]).toEqual([0, false]);
    expect(report.kept).toContainEqual(
      expect.objectContaining({ id: prod.volume, reason: expect.stringContaining("teardown.dev/keep") }),
    );
    expect(report.warnings).toEqual([expect.stringContaining("PersistentVolume filer says Retain")]);
    expect((await aws.writes()).findIndex(({ action }) => action === "ec2:TerminateInstances")).toBe(3);
    const again = await run(["--dir", prod.dir]);
    expect(new Set(again.report.kept.map(({ id }) => id))).toEqual(new Set([prod.volume, inTree, FileSystemId]));
  });

  test("has its retained volumes tagged by a saved plan too, which needs no cluster", async () => {
    const plan = join(folder.dir, "plan.json");
    await kube.apply(volume("orders", "Retain", csi("ebs", prod.volume)));
    const { report } = await destroy("--dry-run", "--out", plan);
    expect(report.kept).toMatchObject([{ id: prod.volume, reason: "its PersistentVolume orders says Retain" }]);
    expect(await aws.writes()).toEqual([]);
    expect((await run(["--plan", plan])).code).toBe(0);
    await run(["--dir", prod.dir]);
    expect([await exists(prod.vpc), await exists(prod.volume)]).toEqual([false, true]);
  });

  test("is refused if a retained volume cannot be kept, unless --delete-retained is given", async () => {
    await kube.apply(volume("orders", "Retain", csi("ebs", prod.volume)));
    await expectUntouched(await destroy("--yes", "--skip-kind", "ec2:volume"), 5, "may be of ec2:volume");
    await aws.configure({ faults: [{ action: "ec2:CreateTags", code: "UnauthorizedOperation", status: 403 }] });
    const { code, report } = await destroy("--yes");
    expect([code, report.deleted]).toEqual([5, []]);
    expect(report.message).toContain("grant ec2:CreateTags");
    expect((await aws.writes()).map(({ action }) => action)).toEqual(["ec2:CreateTags"]);

    await aws.forgetCalls();
    await kube.apply(volume("scratch", "Retain", { hostPath: { path: "/mnt/data" } }));
    await expectUntouched(await destroy("--yes"), 5, "scratch says Retain, but is on a machine's own disk");
    expect([(await destroy("--yes", "--delete-retained")).code, await exists(prod.volume)]).toEqual([0, false]);
  });

  test.each([
    [{ controlPlaneTopology: "External" }, 5, "hosted control plane"],
    [{ platformStatus: { type: "BareMetal" } }, 2, "is BareMetal"],
    [{ platformStatus: { type: "AWS" } }, 2, "Infrastructure.status.platformStatus.aws.region is missing"],
    [{ platformStatus: { type: "OpenStack" } }, 2, "--cloud is missing"],
    [{ infrastructureName: "elsewhere-b4c5d" }, 5, "probably another account's"],
  ])("with %j ends in %i: %s", async (status, code, text) => {
    await kube.apply(infrastructure(status));
    await expectUntouched(await destroy("--yes"), code, text);
    await destroy("--dry-run", "--out", join(prod.dir, "plan.json"));
    expect(existsSync(join(prod.dir, "plan.json"))).toBe(false);
  });

  test("is pointed to by `delete cluster`", async () => {
    const args = ["delete", "cluster", "prod", "--kubeconfig", kube.kubeconfig, "--yes", "-o", "json"];
    await expectUntouched(await teardown(args), 0, "use `teardown destroy cluster`");
  });
});
