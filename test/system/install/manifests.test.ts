import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { inventory, namesIn, namespace, object, untilReason } from "../provisioning/objects.js";
import { freePort, startAws } from "../../support/aws.js";
import { ROOT, start, until } from "../../support/command.js";
import { OPERATOR_NAMESPACE, OPERATOR_USER, startKube } from "../../support/kube.js";
import { condition, secret, untilStatus } from "../../support/operator.js";

const SAMPLES = join(ROOT, "config/samples");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
let kube, aws, kubeconfig, operator;

beforeAll(async () => {
  await Promise.all([startKube().then((one) => (kube = one)), startAws().then((one) => (aws = one))]);
  kubeconfig = await kube.install();
});
afterAll(async () => {
  operator?.child.kill("SIGKILL");
  aws?.stop();
  await kube?.stop();
});

test("the restricted namespace admits both replicas, of this version's image", async () => {
  const { metadata } = await kube.get("namespace", OPERATOR_NAMESPACE);
  expect(metadata.labels["pod-security.kubernetes.io/enforce"]).toBe("restricted");
  await until("two Pods", async () => (await inventory(kube, OPERATOR_NAMESPACE, "pods")).length === 2);
  const { items } = await kube.get("pods", "-n", OPERATOR_NAMESPACE);
  expect(items[0].spec.containers).toMatchObject([
    { image: `teardown:${version}`, resources: { requests: { memory: expect.any(String) } } },
  ]);
});

test.each([
  "create secrets -n default",
  "patch secrets -n default",
  "create pods -n default",
  "patch deployments -n teardown-system",
  "delete namespaces",
  "delete nodes",
  "delete configmaps/kube-root-ca.crt -n default",
  "delete validatingwebhookconfigurations/other",
  "delete customresourcedefinitions",
  "update leases/other -n teardown-system",
  "create leases -n kube-system",
  "create clusterrolebindings",
  "create sweeps.teardown.dev -n default",
  "delete provisionings.teardown.dev",
])("the ServiceAccount may not %s", async (request) => {
  const ask = (...as) => kube.kubectl("auth", "can-i", ...request.split(" "), ...as);
  expect(await ask()).toBe("yes\n");
  await expect(ask("--as", OPERATOR_USER)).rejects.toThrow();
});

test("the Deployment's own arguments start an operator that answers its probes", async () => {
  const [container] = (await kube.get("deployment", "teardown", "-n", OPERATOR_NAMESPACE)).spec.template.spec
    .containers;
  const addresses = {};
  let args = container.args.map((arg) => arg.replace("$(POD_NAMESPACE)", OPERATOR_NAMESPACE));
  for (const { name, containerPort } of container.ports) {
    addresses[name] = `127.0.0.1:${await freePort()}`;
    args = args.map((arg) => arg.replace(`=:${containerPort}`, `=${addresses[name]}`));
  }
  operator = start(args, { env: { ...aws.env, KUBECONFIG: kubeconfig } });
  const probes = [
    container.livenessProbe.httpGet,
    container.readinessProbe.httpGet,
    { port: "metrics", path: "/metrics" },
  ];
  for (const { port, path } of probes) {
    await until(path, async () => (await fetch(`http://${addresses[port]}${path}`).catch(() => undefined))?.ok);
  }
  await until("the Lease", () => kube.get("lease", "teardown", "-n", OPERATOR_NAMESPACE));
  expect(kube.refusals()).toEqual([]);
});

test("every sample is accepted and served, and applying them removes nothing", async () => {
  const dir = await aws.seed("demo-x7k2p", "--zones", "1", "--workers", "1");
  await kube.kubectl("create", "configmap", "demo-metadata", `--from-file=${join(dir, "metadata.json")}`);
  await kube.apply(
    secret("default", "aws-creds", { aws_access_key_id: "AKIATEST", aws_secret_access_key: "dummy" }),
    namespace("demo"),
    object("demo", "Secret/demo-password"),
    object("demo", "Service/demo", { labels: { "app.kubernetes.io/part-of": "demo" } }),
  );
  const applied = await kube.kubectl("apply", "--validate=strict", "-f", SAMPLES);
  expect(applied.trim().split("\n")).toHaveLength(readdirSync(SAMPLES).length);

  const planned = (name) => untilStatus(kube, "default", name, ({ phase }) => phase === "Planned");
  const kinds = (counts) => counts.map(({ kind }) => kind);
  expect(kinds((await planned("demo")).status.plan)).toContain("s3:bucket");
  expect(kinds((await planned("demo-from-metadata")).status.kept)).toContain("s3:bucket");
  for (const platform of ["openstack", "libvirt"]) {
    const degraded = (_, one) => condition(one, "Degraded")?.status === "True";
    const waiting = await untilStatus(kube, "default", `demo-${platform}`, degraded);
    expect(condition(waiting, "Degraded").message).toContain(`${platform}-creds`);
  }
  const { status } = await untilReason(kube, "demo", "AsExpected");
  expect(namesIn(status.preview)).toEqual(["Secret/demo-password", "Service/demo"]);
  await untilReason(kube, "metal3", "AsExpected");
  expect(await aws.writes()).toEqual([]);
  expect(kube.writes().filter(({ verb }) => verb === "delete")).toEqual([]);
});

test("the documented uninstallation ends, and leaves what the Provisionings cover", async () => {
  await kube.kubectl("delete", "-k", join(ROOT, "config/crd"), "--timeout=120s");
  await kube.kubectl("delete", "-k", join(ROOT, "manifests"), "--ignore-not-found", "--timeout=120s");
  const left = await kube.kubectl("get", "crds,namespaces,clusterroles,clusterrolebindings", "-o", "name");
  expect(left).not.toContain("teardown");
  expect(await inventory(kube, "demo")).toEqual(["Secret/demo-password", "Service/demo"]);
  expect(await aws.writes()).toEqual([]);
});
