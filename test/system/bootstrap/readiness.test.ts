import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { startAws } from "../../support/aws.js";
import { start, teardown, until } from "../../support/command.js";
import { schemalessCrd, startKube } from "../../support/kube.js";

const SMALL = ["--zones", "1", "--workers", "1", "--bootstrap"];
const ID = "demo-x7k2p";

const progress = (status) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace: "kube-system", name: "bootstrap" },
  data: { status },
});
const node = (name, id) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name },
  spec: id ? { providerID: `aws:///us-east-1a/${id}` } : {},
});
const etcd = (status) => ({
  apiVersion: "operator.openshift.io/v1",
  kind: "Etcd",
  metadata: { name: "cluster" },
  status: { conditions: [{ type: "EtcdBootstrapMemberRemoved", status }] },
});
const infrastructure = (infrastructureName) => ({
  apiVersion: "config.openshift.io/v1",
  kind: "Infrastructure",
  metadata: { name: "cluster" },
  status: { infrastructureName },
});

let aws, kube, dir, kubeconfig, bootstrapID;
const args = (flags) => ["destroy", "bootstrap", "--dir", dir, "--output", "json", ...flags];
const run = (...flags) => teardown(args(flags), { env: aws.env });
const nodes = async () => (await kube.get("nodes")).items.map(({ metadata }) => metadata.name);
const unreachable = () =>
  writeFileSync(kubeconfig, readFileSync(kube.kubeconfig, "utf8").replace(/127\.0\.0\.1:\d+/, "127.0.0.1:1"));

/** The running instances' IDs, by name. */
async function instances() {
  const { Reservations } = await aws
    .api("ec2")
    .describe_instances({ Filters: [{ Name: "instance-state-name", Values: ["running"] }] });
  const all = Reservations.flatMap(({ Instances }) => Instances);
  return Object.fromEntries(
    all.map(({ Tags, InstanceId }) => [Tags.find(({ Key }) => Key === "Name").Value, InstanceId]),
  );
}

async function seed() {
  await aws.reset();
  dir = await aws.seed(ID, ...SMALL);
  await aws.seed(`${ID}2`, ...SMALL);
  mkdirSync(join(dir, "auth"), { recursive: true });
  kubeconfig = join(dir, "auth", "kubeconfig");
  const running = await instances();
  bootstrapID = running[`${ID}-bootstrap`];
  await kube.kubectl("delete", "nodes", "--all");
  await kube.apply(
    node("ip-10-0-0-5", bootstrapID),
    node("ip-10-0-0-6", running[`${ID}-master-0`]),
    node(`${ID}2-bootstrap`),
    node(`${ID}-bootstrap-2`),
  );
}
const OTHER_NODES = [`${ID}-bootstrap-2`, `${ID}2-bootstrap`, "ip-10-0-0-6"];

async function finish() {
  writeFileSync(kubeconfig, readFileSync(kube.kubeconfig));
  await kube.apply(progress("complete"), etcd("True"), infrastructure(ID));
  await aws.forgetCalls();
}

beforeAll(async () => {
  const started = [startAws().then((one) => (aws = one)), startKube().then((one) => (kube = one))];
  for (const { reason } of await Promise.allSettled(started)) if (reason) throw reason;
  await kube.apply(
    schemalessCrd("operator.openshift.io", "Etcd", "etcds"),
    schemalessCrd("config.openshift.io", "Infrastructure", "infrastructures"),
  );
  await kube.established();
}, 400_000);
afterAll(async () => {
  aws?.stop();
  await kube?.stop();
});

describe("destroy bootstrap changes nothing", () => {
  beforeAll(seed);
  beforeEach(finish);

  async function expectUnchanged(result, code, pattern) {
    expect([result.code, result.report.message]).toEqual([code, expect.stringMatching(pattern)]);
    expect([await aws.writes(), await nodes()]).toEqual([[], [...OTHER_NODES, "ip-10-0-0-5"].sort()]);
  }

  test.each([
    [
      "there is no word of progress",
      () => kube.kubectl("delete", "configmap", "-n", "kube-system", "bootstrap"),
      /does not exist yet.*--wait/,
    ],
    ["bootstrapping is under way", () => kube.apply(progress("progressing")), /has the status "progressing"/],
    ["the machine is still in etcd", () => kube.apply(etcd("False")), /still a member of etcd/],
    [
      "the cluster is reached, but refuses the credentials",
      () => writeFileSync(kubeconfig, readFileSync(kube.kubeconfig, "utf8").replace(/token: .*/, "token: expired")),
      /answers, but does not say/,
    ],
    ["the kubeconfig is another cluster's", () => kube.apply(infrastructure(`${ID}2`)), /reaches cluster demo-x7k2p2/],
  ])("while %s", async (_, arrange, pattern) => {
    await arrange();
    await expectUnchanged(await run(), 5, pattern);
  });

  test("while a proxy's page comes in place of the cluster's answer", async () => {
    const proxy = createServer((_, response) => response.end("<html>Sign in</html>"));
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const address = `server: http://127.0.0.1:${proxy.address().port}\n$1insecure-skip-tls-verify: true`;
    writeFileSync(kubeconfig, readFileSync(kube.kubeconfig, "utf8").replace(/(?<=^( +))server: .*/m, address));
    const result = await run();
    proxy.close();
    await expectUnchanged(result, 5, /answers, but does not say.*HTTP 200/);
  });

  test("when --wait expires, which it does on a cluster that cannot be reached too", async () => {
    await kube.apply(progress("progressing"));
    await expectUnchanged(await run("--wait", "1s"), 5, /not complete after 1s: ConfigMap/);
    unreachable();
    await expectUnchanged(await run("--wait", "1s"), 5, /not complete after 1s: .*ECONNREFUSED/);
  });

  test("on flags or a kubeconfig that make no sense", async () => {
    await expectUnchanged(await run("--wait", "5m", "--force"), 2, /cannot be used with/);
    await expectUnchanged(await run("--kubeconfig", join(dir, "typo")), 2, /no such file/);
    writeFileSync(kubeconfig, "clusters: [");
    await expectUnchanged(await run(), 2, /cannot be read as a kubeconfig/);
  });

  test("in a dry run, whose plan has the Node", async () => {
    const result = await run("--dry-run");
    await expectUnchanged(result, 0, /would be deleted/);
    expect(result.report.planned.filter(({ kind }) => kind === "kubernetes:node").map(({ id }) => id)).toEqual([
      "ip-10-0-0-5",
    ]);
    expect(JSON.stringify(await kube.get("node", "ip-10-0-0-5"))).not.toContain("teardown.dev");
  });

  test("when it is interrupted while it waits", async () => {
    await kube.apply(progress("progressing"));
    const { child, output, done } = start(args(["--wait", "1h"]), { env: aws.env });
    await until("the wait", () => output.stderr.includes("progressing"));
    child.kill("SIGINT");
    const { code, stdout } = await done;
    await expectUnchanged({ code, report: JSON.parse(stdout) }, 130, /cancelled/);
  });

  test("to the Node while its machine stays", async () => {
    const { report } = await run("--dry-run", "--keep", bootstrapID);
    expect(report.kept.map(({ id }) => id)).toContain("ip-10-0-0-5");
  });
});

describe("destroy bootstrap removes the machine", () => {
  let survivors;
  beforeEach(async () => {
    await seed();
    await finish();
    survivors = await instances();
    delete survivors[`${ID}-bootstrap`];
  });

  test("and its Nodes, once --wait sees bootstrapping complete, and a second run exits 0", async () => {
    await kube.apply(progress("progressing"), node(`${ID}-bootstrap`));
    const { output, done } = start(args(["--wait", "10m"]), { env: aws.env });
    await until("the wait", () => output.stderr.includes("progressing"));
    expect(await aws.calls()).toEqual([]);
    await kube.apply(progress("complete"));
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout).warnings, await instances(), await nodes()]).toEqual([
      0,
      [],
      survivors,
      OTHER_NODES,
    ]);
    expect(JSON.parse(stdout).deleted.at(-1).kind).toBe("kubernetes:node");
    expect((await run()).code).toBe(0);
  });

  test("of an unfinished bootstrap with --force, and a killed run still finds the Node", async () => {
    await kube.apply(progress("progressing"));
    const { child, done } = start(args(["--force"]), { env: aws.env });
    await until("the termination", async () =>
      (await aws.writes()).some((call) => JSON.stringify(call).includes("TerminateInstances")),
    );
    child.kill("SIGKILL");
    await done;
    // A cloud forgets an instance some time after its end.
    await aws.api("ec2").delete_tags({ Resources: [bootstrapID], Tags: [{ Key: "Name" }] });
    expect([(await run("--force")).code, await instances(), await nodes()]).toEqual([0, survivors, OTHER_NODES]);
  });

  test("with a warning, where the cluster cannot be asked", async () => {
    unreachable();
    const { code, report } = await run();
    expect([code, report.warnings, await instances()]).toEqual([
      0,
      [expect.stringMatching(/was not checked.*ECONNREFUSED/)],
      survivors,
    ]);
    expect(await nodes()).toContain("ip-10-0-0-5");
    rmSync(kubeconfig);
    expect((await run()).report.warnings).toContainEqual(expect.stringContaining(`there is no ${kubeconfig}`));
  });
});
