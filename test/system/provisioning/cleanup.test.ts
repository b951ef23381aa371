import { afterAll, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { until } from "../../support/command.js";
import { OPERATOR_NAMESPACE, startKube } from "../../support/kube.js";
import { condition, startOperator } from "../../support/operator.js";
import {
  emptyCrd,
  HOLD,
  inventory,
  listing,
  namesIn,
  namespace,
  object,
  PROVISIONINGS,
  provisioning,
  refuseDeletion,
  untilReason,
} from "./objects.js";

let kube, kubeconfig, operator;

beforeAll(async () => {
  kube = await startKube();
  kubeconfig = await kube.install();
  operator = await startOperator(kubeconfig);
});
beforeEach(() => kube.forgetAudit());
afterAll(async () => {
  await operator?.stop("SIGKILL");
  await kube?.stop();
});

/** Creates a namespace, its objects ("Kind/name" to details) and a Provisioning, and waits for the preview. */
async function given(name, objects, spec) {
  const made = Object.entries(objects).map(([kindAndName, details]) => object(name, kindAndName, details));
  await kube.apply(namespace(name), ...made);
  await kube.apply(provisioning(name, spec));
  return untilReason(kube, name, "AsExpected");
}

const askToDelete = (name) => kube.kubectl("delete", PROVISIONINGS, name, "--wait=false");
const untilGone = (name) => until(`${name} to go`, async () => !(await kube.get(PROVISIONINGS, name)), 120_000);
const remove = (name) => kube.kubectl("delete", PROVISIONINGS, name, "--timeout=120s");
const deletes = () => kube.writes().filter(({ verb }) => verb === "delete");
const order = () => deletes().map(({ resource, name }) => `${resource}/${name}`);
const release = (inNamespace, name) =>
  kube.kubectl("patch", name, "-n", inNamespace, "--type=merge", "-p", '{"metadata":{"finalizers":null}}');
const reasonsOfEvents = async (name) =>
  (await kube.get("events", `--field-selector=involvedObject.name=${name}`)).items.map(({ reason }) => reason);

test("listed and selected objects go, workloads first, while look-alikes and twins stay", async () => {
  const labels = { app: "shop" };
  const covered = {
    "DaemonSet/agent": { labels, reads: "token" },
    "Deployment/web": { reads: "password" },
    "Secret/password": {},
    "Secret/token": { labels },
    "Service/front": { labels, serves: "web" },
  };
  const lookAlikes = {
    "ConfigMap/settings": { labels },
    "Deployment/web2": { labels: { app: "shop2" } },
    "Secret/password-2": {},
    "Secret/web": { labels: { application: "shop" } },
    "Service/web": {},
  };
  await kube.apply(namespace("shop2"), ...Object.entries(covered).map((entry) => object("shop2", ...entry)));
  const resources = listing("Deployment/web", "Secret/password", "Secret/never-made");
  const { status } = await given(
    "shop",
    { ...covered, ...lookAlikes },
    { resources, selector: { matchLabels: labels } },
  );
  expect(namesIn(status.preview)).toEqual(Object.keys(covered));
  expect(status).toMatchObject({ total: 5, missing: listing("Secret/never-made"), blockers: [] });
  expect(Object.fromEntries(status.conditions.map((one) => [one.type, one.status]))).toEqual({
    Available: "True",
    Ready: "True",
    Progressing: "False",
    Degraded: "False",
    Upgradeable: "True",
  });
  expect(await kube.kubectl("get", "tprov", "shop")).toMatch(/shop +shop +5 +AsExpected/);
  expect(deletes()).toEqual([]);

  await remove("shop");
  expect(await inventory(kube, "shop")).toEqual(Object.keys(lookAlikes).slice(1));
  expect(await kube.get("configmap", "settings", "-n", "shop")).toBeDefined();
  expect(await inventory(kube, "shop2")).toEqual(Object.keys(covered));
  expect(await inventory(kube, "shop", "pods")).not.toContainEqual(expect.stringMatching(/^Pod\/web-/));
  const at = (name) => order().indexOf(name);
  expect(at("deployments/web")).toBeLessThan(Math.min(at("secrets/password"), at("services/front")));
  expect(at("daemonsets/agent")).toBeLessThan(at("secrets/token"));
  const withBodies = deletes().filter(({ resource }) => resource !== "secrets");
  expect(withBodies.map(({ body }) => body.preconditions.uid)).toEqual(Array(3).fill(expect.any(String)));
  expect(await reasonsOfEvents("shop")).toEqual(["CleanupComplete"]);
  expect(kube.refusals()).toEqual([]);
  expect(operator.log()).not.toMatch(/hunter2|aHVudGVyMg/);
});

test("an object under a foreign finalizer is waited for and named, while the rest go", async () => {
  const objects = {
    "Deployment/held": { finalizers: [HOLD], reads: "free" },
    "Secret/free": {},
    "Secret/held": { finalizers: [HOLD] },
    "Service/free": {},
  };
  await given("held", objects, { resources: listing(...Object.keys(objects)) });
  const mine = [{ op: "add", path: "/metadata/finalizers/-", value: HOLD }];
  await kube.kubectl("patch", PROVISIONINGS, "held", "--type=json", "-p", JSON.stringify(mine));
  await askToDelete("held");
  const waiting = await untilReason(kube, "held", "CleanupWaiting", ({ total }) => total === 2);
  expect(await inventory(kube, "held")).toEqual(["Deployment/held", "Secret/held"]);
  expect(waiting.status.blockers).toEqual([
    { kind: "Deployment", name: "held", reason: expect.stringContaining(HOLD) },
    { kind: "Secret", name: "held", reason: expect.stringContaining(HOLD) },
  ]);
  expect(condition(waiting, "Progressing")).toMatchObject({ status: "True", message: expect.stringContaining(HOLD) });
  expect(condition(waiting, "Degraded").status).toBe("False");
  expect(waiting.metadata.finalizers).toEqual(["teardown.dev/cleanup", HOLD]);

  await release("held", "secret/held");
  await release("held", "deployment/held");
  await until("the release", async () => (await kube.get(PROVISIONINGS, "held")).metadata.finalizers.length === 1);
  expect((await kube.get(PROVISIONINGS, "held")).metadata.finalizers).toEqual([HOLD]);
  expect(await inventory(kube, "held")).toEqual([]);
  await release("held", `${PROVISIONINGS}/held`);
});

test("a Secret stays until the last Pod of its workload has ended", async () => {
  const objects = { "Deployment/web": { reads: "password" }, "Secret/password": {}, "Secret/unused": {} };
  await given("slow", objects, { resources: listing(...Object.keys(objects)) });
  const pod = await until("the Pod", async () => (await inventory(kube, "slow", "pods"))[0]);
  await kube.kubectl("patch", pod, "-n", "slow", "-p", JSON.stringify({ metadata: { finalizers: [HOLD] } }));
  await askToDelete("slow");
  await until("the Pod's deletion", async () => (await kube.get(pod, "-n", "slow")).metadata.deletionTimestamp);
  const polls = () => kube.audit().filter(({ verb, resource }) => verb === "get" && resource === "deployments").length;
  const before = polls();
  await until("two more polls", () => polls() >= before + 2);
  expect(await inventory(kube, "slow")).toEqual(["Deployment/web", "Secret/password"]);
  await release("slow", pod);
  await untilGone("slow");
  expect(await inventory(kube, "slow")).toEqual([]);
});

test("a refused deletion is reported, stops nothing else, and is tried again", async () => {
  const objects = { "Secret/evidence": {}, "Secret/other": {}, "Service/other": {} };
  await given("refused", objects, { resources: listing(...Object.keys(objects)) });
  const allow = await refuseDeletion(kube, "refused", "evidence");
  await askToDelete("refused");
  const failed = await untilReason(kube, "refused", "CleanupFailed");
  expect(condition(failed, "Degraded")).toMatchObject({ status: "True", message: expect.stringMatching(/legal hold/) });
  expect(await inventory(kube, "refused")).toEqual(["Secret/evidence"]);
  await allow();
  await untilGone("refused");
  expect(await inventory(kube, "refused")).toEqual([]);
});

test("a Secret that somebody else reads stays, with the reader named, until the spec lets go of it", async () => {
  const readers = {
    "Deployment/theirs": { reads: "a" },
    "Pod/lone": { reads: "b" },
    "ReplicaSet/bare": { reads: "c" },
    "StatefulSet/db": { reads: "d" },
  };
  const secrets = ["a", "b", "c", "d", "e"].map((name) => `Secret/${name}`);
  await kube.apply(namespace("shared"));
  await until("the ServiceAccount", () => kube.get("serviceaccount", "default", "-n", "shared"));
  await given("shared", { ...readers, ...Object.fromEntries(secrets.map((name) => [name, {}])) }, {});
  await until("the Pods", async () => (await inventory(kube, "shared", "pods")).length === 3);
  await kube.apply(provisioning("shared", { resources: listing(...secrets) }));
  const { status } = await untilReason(kube, "shared", "AsExpected");
  expect(status.blockers.map(({ name, reason }) => `${name}: ${reason}`)).toEqual([
    expect.stringMatching(/^a: used by Deployment theirs, which/),
    expect.stringMatching(/^b: used by Pod lone, which/),
    expect.stringMatching(/^c: used by ReplicaSet bare, which/),
    expect.stringMatching(/^d: used by StatefulSet db, which/),
  ]);
  await askToDelete("shared");
  await untilReason(kube, "shared", "CleanupWaiting");
  await kube.apply(provisioning("shared", { resources: listing("Secret/e") }));
  await untilGone("shared");
  expect(await inventory(kube, "shared", "secrets")).toEqual(secrets.slice(0, 4));
});

test("what is marked to be kept stays, and so does the owner that would take it along", async () => {
  const labels = { app: "old" };
  const keep = { "teardown.dev/keep": "true" };
  await kube.apply(namespace("kept"), object("kept", "Service/owner", { labels }));
  const { uid } = (await kube.get("service", "owner", "-n", "kept")).metadata;
  const ownerReferences = [{ apiVersion: "v1", kind: "Service", name: "owner", uid }];
  const objects = {
    "Secret/annotated": { labels, annotations: keep },
    "Secret/dependent": { labels: keep, ownerReferences },
    "Secret/plain": { labels },
  };
  const { status } = await given("kept", objects, { selector: { matchLabels: labels } });
  expect([namesIn(status.preview), namesIn(status.kept)]).toEqual([
    ["Secret/plain"],
    ["Secret/annotated", "Service/owner"],
  ]);
  await remove("kept");
  expect(await inventory(kube, "kept")).toEqual(["Secret/annotated", "Secret/dependent", "Service/owner"]);
});

test("the operator's own Deployment is never deleted, even with its Lease in another namespace", async () => {
  const { items } = await kube.get("role,rolebinding", "-n", OPERATOR_NAMESPACE);
  await kube.apply(...items.map((item) => ({ ...item, metadata: { name: item.metadata.name, namespace: "default" } })));
  await operator.stop();
  operator = await startOperator(kubeconfig, { flags: ["--namespace", "default"] });
  await kube.apply(object(OPERATOR_NAMESPACE, "Secret/leftover"));
  const resources = listing("Deployment/teardown", "Secret/leftover");
  await kube.apply(provisioning("self", { targetNamespace: OPERATOR_NAMESPACE, resources }));
  const { status } = await untilReason(kube, "self", "AsExpected");
  expect(status.kept).toEqual([{ kind: "Deployment", name: "teardown", reason: "part of the operator itself" }]);
  await remove("self");
  expect(await inventory(kube, OPERATOR_NAMESPACE)).toEqual(["Deployment/teardown"]);
  await operator.stop();
  operator = await startOperator(kubeconfig);
});

test("the abandon annotation releases a waiting deletion, with an event", async () => {
  const objects = { "Deployment/theirs": { reads: "password" }, "Secret/password": {} };
  await given("abandoned", objects, { resources: listing("Secret/password") });
  await askToDelete("abandoned");
  await untilReason(kube, "abandoned", "CleanupWaiting");
  await kube.kubectl("annotate", PROVISIONINGS, "abandoned", "teardown.dev/abandon=true");
  await untilGone("abandoned");
  expect(await inventory(kube, "abandoned")).toEqual(Object.keys(objects));
  expect(await reasonsOfEvents("abandoned")).toContain("Abandoned");
});

test("a long list has a bounded preview, and is not read one object at a time", async () => {
  const names = Array.from({ length: 260 }, (_, index) => `Secret/s${index}`);
  const objects = Object.fromEntries([...names, "Secret/s2600"].map((name) => [name, { labels: { all: "yes" } }]));
  const selector = { matchLabels: { all: "yes" }, matchExpressions: [{ key: "spare", operator: "DoesNotExist" }] };
  objects["Secret/s2600"].labels.spare = "";
  const { status } = await given("long", objects, { resources: listing(...names), selector });
  expect([status.total, status.preview.length]).toEqual([260, 200]);
  expect(kube.audit().filter(({ verb, namespace }) => verb === "get" && namespace === "long")).toEqual([]);
  await remove("long");
  expect(await inventory(kube, "long")).toEqual(["Secret/s2600"]);
  expect(deletes()).toHaveLength(260);
});

test("a Provisioning whose namespace does not exist has nothing to do", async () => {
  await kube.apply(provisioning("nowhere", { resources: listing("Secret/a"), selector: { matchLabels: { a: "b" } } }));
  expect((await untilReason(kube, "nowhere", "AsExpected")).status.total).toBe(0);
  await remove("nowhere");
  expect(deletes()).toEqual([]);
});

test.each([
  ["an empty selector", { selector: {} }, "must not be empty"],
  ["empty matchLabels", { selector: { matchLabels: {}, matchExpressions: [] } }, "must not be empty"],
  ["only exclusions", { selector: { matchExpressions: [{ key: "a", operator: "DoesNotExist" }] } }, "only exclude"],
  ["In without values", { selector: { matchExpressions: [{ key: "a", operator: "In" }] } }, "need values"],
  ["a wildcard name", { resources: listing("Secret/*") }, "spec.resources[0].name"],
  ["another kind", { resources: listing("Namespace/default") }, "supported values"],
  ["an empty namespace", { targetNamespace: "" }, "spec.targetNamespace"],
  ["the preset elsewhere", { targetNamespace: "openshift-config", preset: "metal3" }, "since it names pull-secret"],
])("a spec with %s is refused", async (_, spec, cause) => {
  await expect(kube.apply(provisioning("invalid", spec))).rejects.toThrow(cause);
});

test("the metal3 preset waits for Metal3's own resource, then removes the webhook first and all the rest", async () => {
  const here = "openshift-machine-api";
  const webhookService = "baremetal-operator-webhook-service";
  const configuration = (name) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name },
    webhooks: [
      {
        name: "baremetalhost.metal3.io",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { namespace: here, name: webhookService } },
      },
    ],
  });
  const monitoring = (kind, name) => ({
    apiVersion: "monitoring.coreos.com/v1",
    kind,
    metadata: { namespace: here, name },
  });
  const neighbours = ["Deployment/cluster-baremetal-operator", "Secret/metal3-ironic-password2", "Service/metal3"];
  const operands = `
    Secret/metal3-ironic-password Secret/metal3-ironic-tls Secret/pull-secret Secret/metal3-mariadb-password
    Secret/metal3-ironic-inspector-password Secret/metal3-ironic-rpc-password Secret/metal3-image-customization-config
    Secret/baremetal-operator-webhook-server-cert ConfigMap/machine-os-images-mirror-config
    Deployment/metal3 Deployment/metal3-image-customization Deployment/metal3-baremetal-operator
    Service/metal3-state Service/metal3-image-customization-service Service/ironic-proxy
    DaemonSet/metal3-image-cache DaemonSet/ironic-proxy`
    .trim()
    .split(/\s+/);
  await kube.apply(
    emptyCrd("metal3.io", "v1alpha1", "Provisioning", "Cluster"),
    emptyCrd("monitoring.coreos.com", "v1", "ServiceMonitor", "Namespaced"),
    emptyCrd("monitoring.coreos.com", "v1", "PrometheusRule", "Namespaced"),
  );
  await kube.established();
  await kube.apply(
    namespace(here),
    namespace("openshift-config"),
    object("openshift-config", "Secret/pull-secret"),
    ...[...operands, ...neighbours].map((name) => object(here, name)),
    object(here, `Service/${webhookService}`, { serves: "metal3-baremetal-operator" }),
    monitoring("ServiceMonitor", "metal3-ironic-prometheus-exporter"),
    monitoring("PrometheusRule", "metal3-defaults"),
    configuration("baremetal-operator-validating-webhook-configuration"),
    configuration("cluster-baremetal-validating-webhook-configuration"),
    { apiVersion: "metal3.io/v1alpha1", kind: "Provisioning", metadata: { name: "provisioning-configuration" } },
    provisioning(here, { preset: "metal3" }),
  );
  expect((await untilReason(kube, here, "AsExpected")).status.total).toBe(operands.length + 4);
  await askToDelete(here);
  const waiting = await untilReason(kube, here, "CleanupWaiting");
  expect(condition(waiting, "Progressing").message).toContain("provisioning.metal3.io/provisioning-configuration");
  expect(deletes()).toEqual([]);

  await kube.kubectl("delete", "provisionings.metal3.io", "--all");
  await untilGone(here);
  expect(await inventory(kube, here)).toEqual(neighbours);
  expect(
    await inventory(kube, here, "configmaps,servicemonitors,prometheusrules,validatingwebhookconfigurations"),
  ).toEqual([
    "ConfigMap/kube-root-ca.crt",
    "ValidatingWebhookConfiguration/cluster-baremetal-validating-webhook-configuration",
  ]);
  expect(await inventory(kube, "openshift-config")).toEqual(["Secret/pull-secret"]);
  const afterWebhook = order().slice(order().findIndex((name) => name.startsWith("validatingwebhook")));
  expect(afterWebhook).toEqual(
    expect.arrayContaining([`services/${webhookService}`, "deployments/metal3-baremetal-operator"]),
  );
  expect(kube.refusals()).toEqual([]);
});

test("RoleBindings confine the operator, and what it may not list is never taken for gone", async () => {
  await kube.kubectl("delete", "clusterrolebinding", "teardown-cleanup");
  try {
    await kube.apply(namespace("confined"), object("confined", "Secret/a"));
    await kube.apply(provisioning("confined", { resources: listing("Secret/a") }));
    expect(condition(await untilReason(kube, "confined", "PreviewFailed"), "Degraded").message).toContain("forbidden");
    await askToDelete("confined");
    await untilReason(kube, "confined", "CleanupFailed");
    expect(await inventory(kube, "confined")).toEqual(["Secret/a"]);
    const binding = ["--clusterrole=teardown-cleanup", "--serviceaccount=teardown-system:teardown"];
    await kube.kubectl("create", "rolebinding", "teardown-cleanup", "-n", "confined", ...binding);
    await untilGone("confined");
    expect(await inventory(kube, "confined")).toEqual([]);
  } finally {
    await kube.install();
  }
});

describe("over time", () => {
  test("a deletion asked for while the operator is down finishes when it returns", async () => {
    await given("down", { "Secret/a": {}, "Secret/a2": {} }, { resources: listing("Secret/a") });
    await operator.stop();
    await askToDelete("down");
    expect((await kube.get(PROVISIONINGS, "down")).metadata.deletionTimestamp).toBeDefined();
    operator = await startOperator(kubeconfig);
    await untilGone("down");
    expect(await inventory(kube, "down")).toEqual(["Secret/a2"]);
  });

  test("the preview follows the objects, and is written only when it changes", async () => {
    const labels = { app: "late" };
    const selector = { matchLabels: labels };
    await given("still", { "Secret/a": { labels } }, { selector });
    await given("moving", {}, { selector });
    kube.forgetAudit();
    await kube.apply(object("moving", "Secret/a", { labels }));
    await untilReason(kube, "moving", "AsExpected", ({ total }) => total === 1);
    await until("a new look", () => kube.audit().some((request) => request.namespace === "still"));
    expect(kube.writes().map(({ name, subresource }) => `${name}/${subresource}`)).toEqual(["moving/status"]);
  });

  test("a deletion left over from a CRD that was removed by force removes nothing after a reinstallation", async () => {
    await given("forced", { "Secret/a": {} }, { resources: listing("Secret/a") });
    await operator.stop();
    await kube.kubectl("delete", "crd", PROVISIONINGS, "--wait=false");
    const deletedAt = await until(
      "the mark",
      async () => (await kube.get("tprov", "forced")).metadata.deletionTimestamp,
    );
    await release("default", `crd/${PROVISIONINGS}`);
    await until("the next second", () => Date.now() > Date.parse(deletedAt) + 2000);
    await kube.install();
    expect((await kube.get(PROVISIONINGS, "forced")).metadata.deletionTimestamp).toBe(deletedAt);
    operator = await startOperator(kubeconfig);
    await untilGone("forced");
    expect(await inventory(kube, "forced")).toEqual(["Secret/a"]);
  });

  test("deleting the CRD removes none of the objects", async () => {
    await given("uninstalled", { "Secret/a": {} }, { resources: listing("Secret/a") });
    await kube.kubectl("delete", "crd", PROVISIONINGS, "--timeout=120s");
    expect(await inventory(kube, "uninstalled")).toEqual(["Secret/a"]);
    expect(deletes()).toEqual([]);
    expect(await reasonsOfEvents("uninstalled")).toEqual(["Abandoned"]);
  });
});
