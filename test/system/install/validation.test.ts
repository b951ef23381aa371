/** A real API server judges the OLM bundle and the chart, and refuses any field that it does not know. */
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { bundleFiles } from "../../../scripts/packaging/bundle.js";
import { inventory, namespace, object, untilReason } from "../provisioning/objects.js";
import { until } from "../../support/command.js";
import { CHART, helm, kustomize, render, TAKE_OVER } from "../../support/helm.js";
import { startKube } from "../../support/kube.js";
import { startOperator } from "../../support/operator.js";
import { EVERY_VALUE } from "../../contract/chart-values.js";

let kube, operator;

beforeAll(async () => {
  kube = await startKube();
  await kube.installUpstream("operators.coreos.com");
});
afterAll(async () => {
  await operator?.stop();
  await kube?.stop();
});

const restricted = (name) => ({
  ...namespace(name),
  metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
});
const admits = (ns, count) => until("the Pods", async () => (await inventory(kube, ns, "pods")).length === count);

describe("the OLM bundle", () => {
  const NS = "operators";
  const files = bundleFiles("registry.example/teardown:1");
  const manifests = Object.keys(files)
    .filter((name) => name.startsWith("manifests/"))
    .map((name) => parse(files[name]));
  const [csv, ...crds] = manifests;
  const { permissions, clusterPermissions, deployments } = csv.spec.install.spec;
  const placed = (one) => ({ ...one, metadata: { ...one.metadata, namespace: NS } });

  beforeAll(() => kube.apply(restricted(NS)));

  test("is accepted whole, and its ClusterServiceVersion loses no field", async () => {
    await kube.apply(...crds, placed(csv));
    expect(await kube.get("clusterserviceversion", csv.metadata.name, "-n", NS)).toMatchObject(csv);
    await expect(kube.apply(placed({ ...csv, spec: { ...csv.spec, install: {} } }))).rejects.toThrow("strategy");
  });

  (process.env.UPSTREAM_CRDS ? test : test.skip)("would be refused for a field that OLM does not know", async () => {
    const spec = { ...csv.spec, instalModes: [] };
    await expect(kube.apply(placed({ ...csv, spec }))).rejects.toThrow('unknown field "spec.instalModes"');
  });

  test("has the CRDs, rights and Deployment of manifests/, and owns each CRD", () => {
    const ofKind = (wanted) => kustomize("manifests").filter(({ kind }) => kind === wanted);
    const rulesOf = (roles) => new Set(roles.flatMap(({ rules }) => rules));
    expect(crds).toEqual(ofKind("CustomResourceDefinition"));
    expect([permissions, clusterPermissions].map(rulesOf)).toEqual(
      [ofKind("Role"), ofKind("ClusterRole")].map(rulesOf),
    );
    const [{ spec }] = ofKind("Deployment");
    spec.template.spec.containers[0].image = "registry.example/teardown:1";
    expect(deployments).toMatchObject([{ name: "teardown", spec }]);
    expect(csv.spec.customresourcedefinitions.owned).toMatchObject(
      crds.map(({ metadata, spec }) => ({
        name: metadata.name,
        kind: spec.names.kind,
        description: expect.any(String),
      })),
    );
  });

  test("has an image whose labels are its annotations", () => {
    const labels = [...files["bundle.Dockerfile"].matchAll(/^LABEL (\S+)=(\S+)$/gm)].map((match) => match.slice(1));
    expect(labels).toHaveLength(6);
    expect(Object.fromEntries(labels)).toEqual(parse(files["metadata/annotations.yaml"]).annotations);
  });

  // No OLM runs here. This creates the objects that its documents say an install strategy becomes.
  test("works in any namespace, and its examples remove nothing when they are created and deleted", async () => {
    const apiVersion = "rbac.authorization.k8s.io/v1";
    const grant = (kind, [{ serviceAccountName: name, rules }]) => [
      { apiVersion, kind, metadata: { name: "granted" }, rules },
      {
        apiVersion,
        kind: `${kind}Binding`,
        metadata: { name: "granted" },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: "granted" },
        subjects: [{ kind: "ServiceAccount", name, namespace: NS }],
      },
    ];
    const [{ name, spec }] = deployments;
    await kube.apply(
      placed({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: permissions[0].serviceAccountName } }),
      ...grant("Role", permissions).map(placed),
      ...grant("ClusterRole", clusterPermissions),
      placed({ apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec }),
      namespace("demo"),
      object("demo", "Secret/demo-password"),
    );
    await admits(NS, 2);
    operator = await startOperator(await kube.kubeconfigOf(NS, spec.template.spec.serviceAccountName));

    const examples = JSON.parse(csv.metadata.annotations["alm-examples"]);
    expect(examples.map(({ kind }) => kind).sort()).toEqual(crds.map(({ spec }) => spec.names.kind));
    await kube.apply(...examples);
    expect((await kube.get("tcd,sweeps", "-A")).items.map(({ spec }) => spec.dryRun)).toEqual([true, true]);
    await untilReason(kube, "demo", "Abandoned");
    await kube.kubectl("delete", "tcd,sweeps,tprov", "--all", "-A", "--timeout=60s");
    expect(await inventory(kube, "demo")).toEqual(["Secret/demo-password"]);
    expect(kube.refusals(`system:serviceaccount:${NS}:teardown`)).toEqual([]);
  });
});

test("a restricted namespace admits the chart's Pods, with every value set", async () => {
  const objects = await render(EVERY_VALUE, { namespace: "chart" });
  await kube.apply(restricted("chart"), ...objects.filter(({ apiVersion }) => !apiVersion.startsWith("monitoring.")));
  await admits("chart", 3);
});

describe("helm, over what kubectl has installed there", () => {
  const install = (values, ...flags) =>
    helm(["upgrade", "--install", "teardown", CHART, "-n", "chart", ...flags], { values, kubeconfig: kube.kubeconfig });
  const denying = (...denyAccounts) => ({ operator: { denyAccounts } });
  const confined = (...accounts) => ({ ...denying(...accounts), rbac: EVERY_VALUE.rbac });
  const { denyAccounts } = EVERY_VALUE.operator;
  const WIDENS = /widen it to the whole cluster.* -f.*--reuse-values.*confirm.clusterWideCleanup=true/;

  async function installed() {
    const { spec } = await kube.get("deployment", "teardown", "-n", "chart");
    const { items } = await kube.get("clusterrolebindings,rolebindings", "-A");
    return {
      replicas: spec.replicas,
      locks: spec.template.spec.containers[0].args.filter((arg) => arg.startsWith("--deny")),
      cleanup: items
        .filter(({ roleRef }) => roleRef.name === "teardown-cleanup")
        .map(({ metadata }) => metadata.namespace ?? "*"),
    };
  }

  test("a takeover lifts no lock and widens no right", async () => {
    const added = ["--deny-account", "a,b"].map((value) => ({
      op: "add",
      path: "/spec/template/spec/containers/0/args/-",
      value,
    }));
    await kube.kubectl("patch", "deployment/teardown", "-n", "chart", "--type=json", "-p", JSON.stringify(added));
    await expect(install({}, ...TAKE_OVER)).rejects.toThrow(`denies the account ${denyAccounts[0]},`);
    await expect(install(denying(...denyAccounts, "a"), ...TAKE_OVER)).rejects.toThrow("denies the account b,");
    await expect(install(denying(...denyAccounts, "a", "b"), ...TAKE_OVER)).rejects.toThrow(WIDENS);
    await install({ ...confined(...denyAccounts, "a", "b"), replicas: 3 }, ...TAKE_OVER);
    expect(await installed()).toMatchObject({ replicas: 3, cleanup: ["default"] });
  });

  test("nor does an upgrade that resets the values, and --reuse-values keeps them", async () => {
    const before = await installed();
    await expect(install(undefined, "--set=replicas=1")).rejects.toThrow(
      /denies the account 012345678901,.* -f.*--reuse-values.*confirm.unlockAccounts/,
    );
    await expect(install(denying(...denyAccounts, "a", "b"))).rejects.toThrow(WIDENS);
    await install(undefined, "--set=replicas=1", "--reuse-values");
    expect(await installed()).toEqual({ ...before, replicas: 1 });
  });

  test("an upgrade lifts the locks and widens the right that it confirms, once", async () => {
    const confirm = { unlockAccounts: denyAccounts, clusterWideCleanup: true };
    await expect(install({ ...denying("a"), confirm })).rejects.toThrow("denies the account b,");
    await install({ ...denying("a"), confirm: { ...confirm, unlockAccounts: [...denyAccounts, "b"] } });
    await install({ ...denying("a"), replicas: 1 });
    expect(await installed()).toEqual({ replicas: 1, locks: ["--deny-account=a"], cleanup: ["*"] });
  });

  test("the CRDs stay when kubectl applies them and the chart no longer does", async () => {
    const crds = async () =>
      (await kube.get("crds")).items
        .filter(({ spec }) => spec.group === "teardown.dev")
        .map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
    const before = await crds();
    expect(before).toHaveLength(3);
    await kube.apply(...kustomize("manifests").filter(({ kind }) => kind === "CustomResourceDefinition"));
    await install({ ...denying("a"), crds: { install: false } });
    expect(await crds()).toEqual(before);
  });
});
