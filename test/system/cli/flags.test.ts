import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { scratch, teardown } from "../../support/command.js";
import { createVolume, idsOf, ownerTag, smallCluster } from "./fixtures.js";

const folder = scratch();
let aws, demo, neighbours;

beforeAll(async () => {
  aws = await startAws();
  await smallCluster(aws, folder.dir, "demo-x7k2p2");
  neighbours = await aws.inventory();
});
afterAll(() => {
  aws.stop();
  folder.remove();
});
beforeEach(async () => {
  demo = await smallCluster(aws, folder.dir, "demo-x7k2p");
  await aws.forgetCalls();
});
// Each test ends with the cluster gone.
afterEach(async () => {
  rmSync(demo.dir, { recursive: true });
  expect(await aws.inventory()).toEqual(neighbours);
});

const run = (args, options = {}) => teardown([...args, "--output", "json"], { env: aws.env, ...options });
const destroy = (...flags) => run(["destroy", "cluster", "--dir", demo.dir, ...flags]);

test("stdin, a file saved on Windows, the working directory and flags alone all give one plan", async () => {
  const text = readFileSync(join(demo.dir, "metadata.json"), "utf8");
  const saved = join(demo.dir, "saved on Windows.txt");
  writeFileSync(saved, `\ufeff${text.replace("infraID", "InfraId")}\r\n`, "utf16le");
  const named = ["--platform", "AWS", "--region", "us-east-1", "--infra-id", "demo-x7k2p"];
  const plans = await Promise.all([
    run(["destroy", "cluster", "--dry-run", "--metadata", "-"], { input: text }),
    run(["destroy", "cluster", "--dry-run", "--metadata", saved]),
    run(["destroy", "cluster", "--dry-run"], { cwd: demo.dir }),
    run(["destroy", "cluster", "--dry-run", ...named]),
  ]);
  const ids = [demo.subnet, demo.volume, demo.vpc];
  expect(plans.map(({ report }) => idsOf(report.planned))).toEqual([ids, ids, ids, ids]);
  expect(await aws.writes()).toEqual([]);
  expect((await run(["destroy", "cluster", ...named, "--yes"])).code).toBe(0);
});

test("--keep takes an ID and a tag, and refuses what may be a typo", async () => {
  const typo = await destroy("--keep", `${demo.volume}0`);
  expect([typo.code, await aws.writes()]).toEqual([5, []]);

  const marked = await createVolume(aws, { ...ownerTag("demo-x7k2p"), backup: "a=b" });
  const { code, report } = await destroy("--keep", demo.subnet, "--keep", "Tag: backup = a=b", "--keep", "tag:absent");
  expect([code, idsOf(report.kept), idsOf(report.deleted)]).toEqual([
    0,
    [demo.subnet, marked, demo.vpc],
    [demo.volume],
  ]);
  expect(report.warnings).toEqual(["--keep tag:absent matches nothing."]);
  await destroy();
});

test("--owner-tag adds what has all its pairs", async () => {
  const key = "openshift.io/cloud-credential-operator/demo";
  const both = await createVolume(aws, { [key]: "owned", env: "ci" });
  const one = await createVolume(aws, { [key]: "owned", env: "prod" });
  const { report } = await destroy("--owner-tag", `${key}=owned, env=ci`);
  expect(idsOf(report.deleted)).toContain(both);
  expect((await aws.inventory()).join()).toContain(one);
  await aws.api("ec2").delete_volume({ VolumeId: one });
});

test("--expect-account refuses any other account", async () => {
  const wrong = await destroy("--expect-account", "999999999999");
  expect([wrong.code, wrong.report.outcome, await aws.writes()]).toEqual([5, "Refused", []]);
  expect((await destroy("--expect-account", "123456789012")).code).toBe(0);
});

test("aws-tag-deprovision takes Hive's flags, and any one of its tags is enough", async () => {
  const byID = await createVolume(aws, { openshiftClusterID: "1111-2222" });
  const hive = "--loglevel warn --creds-dir /nonexistent --cluster-domain demo.example.com".split(" ");
  const tags = ["kubernetes.io/cluster/demo-x7k2p=owned", "openshiftClusterID=1111-2222"];
  const { code, report, stderr } = await run(["aws-tag-deprovision", ...hive, ...tags]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(report.target).toMatchObject({ infraID: "demo-x7k2p", region: "us-east-1" });
  expect(idsOf(report.deleted)).toContain(byID);
});

test("aws-tag-deprovision says so when it ignores a domain that is not the cluster's own", async () => {
  const { report } = await run([
    "aws-tag-deprovision",
    "--cluster-domain",
    "example.com",
    "kubernetes.io/cluster/demo-x7k2p=owned",
  ]);
  expect(report.warnings).toEqual([expect.stringContaining("--cluster-domain example.com was ignored")]);
});

describe("the installer's files", () => {
  const STATE = ".openshift_install_state.json";
  const files = () => readdirSync(demo.dir, { recursive: true, encoding: "utf8" }).sort();
  function install(infraID = "demo-x7k2p") {
    const names = "auth/kubeconfig auth/kubeadmin-password tls/journal-gatewayd.key tls/own.key terraform.tfstate";
    for (const name of [...names.split(" "), ".clusterapi_output/a.yaml", "worker.ign", ".openshift_install.log"]) {
      mkdirSync(dirname(join(demo.dir, name)), { recursive: true });
      writeFileSync(join(demo.dir, name), "");
    }
    writeFileSync(join(demo.dir, STATE), JSON.stringify({ "*installconfig.ClusterID": { InfraID: infraID } }));
    return files();
  }

  test("are cleared only once nothing is left, kept or unchecked", async () => {
    const all = install();
    for (const flags of [["--dry-run"], ["--keep", demo.volume], ["--skip-kind", "ec2:volume"]]) {
      expect([(await destroy(...flags)).code, files()]).toEqual([0, all]);
    }
    await destroy();
    expect(files()).toEqual([".openshift_install.log", "tls", "tls/own.key", "worker.ign"]);
  });

  test("are cleared when the state file is empty, and so names no other cluster", async () => {
    install();
    writeFileSync(join(demo.dir, STATE), "");
    await destroy();
    expect(files()).toEqual([".openshift_install.log", "tls", "tls/own.key", "worker.ign"]);
  });

  test("stay with --keep-files, and when nothing was found", async () => {
    const all = install();
    expect([(await destroy("--keep-files")).report.outcome, files()]).toEqual(["Completed", all]);
    expect([(await destroy()).report.outcome, files()]).toEqual(["NothingFound", all]);
  });

  test("stay if they are another cluster's", async () => {
    const all = install("demo-x7k2p2");
    expect((await destroy()).report.warnings).toEqual([expect.stringContaining("those of demo-x7k2p2")]);
    expect(files()).toEqual(all);
  });

  test("are not followed through a link", async () => {
    install();
    const elsewhere = join(folder.dir, "demo-x7k2p2");
    writeFileSync(join(elsewhere, "kubeconfig"), "");
    rmSync(join(demo.dir, "auth"), { recursive: true });
    symlinkSync(elsewhere, join(demo.dir, "auth"));
    await destroy();
    expect([join(elsewhere, "kubeconfig"), join(demo.dir, STATE)].map(existsSync)).toEqual([true, false]);
  });
});
