/** What the real helm renders. test/system/pods installs it. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { operatorCommand } from "../../../src/cli/commands/operator.js";
import { jobSettings } from "../../../src/cli/job-flags.js";
import { codeBlocks } from "../docs/pages.js";
import { scratch } from "../../support/command.js";
import { byName, CHART, helm, kustomize, render } from "../../support/helm.js";
import { EVERY_VALUE } from "../../contract/chart-values.js";

const podOf = (objects) => byName(objects)["Deployment/teardown"].spec.template;

/** The flags as the operator itself reads them. */
function flagsOf({ args: [name, ...args] }) {
  const command = operatorCommand().exitOverride();
  expect(name).toBe(command.name());
  const words = args.map((arg) => arg.replace("$(POD_NAMESPACE)", "own"));
  return command.action(() => {}).parse(words, { from: "user" });
}

/** Without what only Helm adds, and with the flags for what they mean. */
function essence(objects) {
  for (const { kind, metadata, spec } of objects) {
    for (const key of ["instance", "version", "managed-by"]) delete metadata.labels[`app.kubernetes.io/${key}`];
    if (kind === "Deployment") for (const one of spec.template.spec.containers) one.args = flagsOf(one).opts();
  }
  return byName(objects);
}

test("helm lint finds nothing", async () => {
  expect(await helm(["lint", "--strict", CHART], { values: EVERY_VALUE })).toContain("0 chart(s) failed");
});

test("with the default values the chart is manifests/, less the Namespace", async () => {
  const manifests = kustomize("manifests").filter(({ kind }) => kind !== "Namespace");
  expect(essence(await render({}))).toEqual(essence(manifests));
});

test("with all of its monitoring, it adds config/overlays/monitoring", async () => {
  const on = { enabled: true };
  const objects = await render({ monitoring: { serviceMonitor: on, rules: on, dashboard: on } });
  const manifests = kustomize("manifests").filter(({ kind }) => kind !== "Namespace");
  expect(essence(objects)).toEqual(essence([...manifests, ...kustomize("config/overlays/monitoring")]));
});

test.each([
  ["serviceMonitor", ["Service", "ServiceMonitor"]],
  ["rules", ["PrometheusRule"]],
  ["dashboard", ["ConfigMap"]],
])("monitoring.%s alone adds %j", async (part, added) => {
  const kinds = (await render({ monitoring: { [part]: { enabled: true } } })).map(({ kind }) => kind);
  expect(kinds.filter((kind) => !/Role|ServiceAccount|Deployment|Definition/.test(kind))).toEqual(added);
});

test("the monitoring takes its labels and interval, and each alert links under runbookBaseURL", async () => {
  const objects = byName(await render(EVERY_VALUE));
  expect(objects).toMatchObject({
    "ServiceMonitor/teardown": {
      metadata: { labels: { release: "scraper" } },
      spec: { endpoints: [{ interval: "1m" }] },
    },
    "PrometheusRule/teardown": { metadata: { labels: { release: "ruler" } } },
    "ConfigMap/teardown-dashboard": {
      metadata: { labels: { team: "platform", grafana_dashboard: "1" }, annotations: { grafana_folder: "Fleet" } },
    },
  });
  const { rules } = objects["PrometheusRule/teardown"].spec.groups[0];
  expect(rules.map(({ annotations }) => annotations.runbook_url)).toEqual(
    rules.map(({ alert }) => `https://git.example/teardown/docs/troubleshooting.md#${alert.toLowerCase()}`),
  );
});

test("whatever the values, an uninstallation has no hook to run, and no CRD, Namespace or request to delete", async () => {
  const objects = await render(EVERY_VALUE);
  const deleted = objects.filter(({ metadata }) => metadata.annotations?.["helm.sh/resource-policy"] !== "keep");
  const rights = ["ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];
  const monitoring = ["Service", "ServiceMonitor", "PrometheusRule", "ConfigMap"];
  expect(new Set(deleted.map(({ kind }) => kind))).toEqual(new Set(["Deployment", ...rights, ...monitoring]));
  expect(JSON.stringify(objects)).not.toContain("helm.sh/hook");
});

test("in another namespace, nothing names teardown-system", async () => {
  const objects = await render(EVERY_VALUE, { namespace: "123" });
  expect(JSON.stringify(objects)).not.toContain("teardown-system");
  expect(byName(objects)["ClusterRoleBinding/teardown-deprovision"].subjects).toMatchObject([{ namespace: "123" }]);
  expect(objects.filter(({ kind, metadata }) => !/^(Cluster|Custom)/.test(kind) && !metadata.namespace)).toEqual([]);
});

test("each of the operator's flags has a value, and the operator reads it as it was meant", async () => {
  const command = flagsOf(podOf(await render(EVERY_VALUE)).spec.containers[0]);
  const unset = command.options.filter((flag) => command.getOptionValueSource(flag.attributeName()) !== "cli");
  expect(unset.map(({ long }) => long)).toEqual(["--kubeconfig", "--hive-dry-run"]);
  expect(command.opts()).toMatchObject({
    leaseDuration: 137_000,
    concurrency: 5,
    runner: "Job",
    logLevel: "debug",
    ambientCredentialsNamespaces: [["*-ci", "hive"]],
    denyAccount: ["012345678901", "Production: EU #1"],
    watchHive: true,
  });
  expect(jobSettings(command.opts())).toEqual({
    image: "registry.example/job:1",
    pullSecrets: ["job-pull"],
    tolerations: [{ key: "pool", operator: "Equal", value: "cleanup", effect: "NoSchedule" }, { operator: "Exists" }],
    nodeSelector: { "node-role.kubernetes.io/infra": "" },
    caBundle: { name: "job-trust", key: "job.pem" },
    proxySecret: "job-proxy",
  });
  const planning = flagsOf(podOf(await render({ hive: { mode: "dry-run" } })).spec.containers[0]).opts();
  expect([planning.hiveDryRun, planning.watchHive]).toEqual([true, undefined]);
});

test("the values reach the Pod, and each variable that names a file names one that is mounted", async () => {
  const objects = await render(EVERY_VALUE);
  const { metadata, spec } = podOf(objects);
  const { image, resources, tolerations, affinity, topologySpreadConstraints, priorityClassName } = EVERY_VALUE;
  expect(byName(objects)["Deployment/teardown"].spec.replicas).toBe(3);
  expect(byName(objects)["ServiceAccount/teardown"].metadata).toMatchObject(EVERY_VALUE.serviceAccount);
  expect(metadata).toMatchObject({ labels: EVERY_VALUE.podLabels, annotations: EVERY_VALUE.podAnnotations });
  expect(spec).toMatchObject({
    tolerations,
    affinity,
    topologySpreadConstraints,
    priorityClassName,
    nodeSelector: { "kubernetes.io/os": "linux", pool: "infra" },
    imagePullSecrets: [{ name: "pull" }],
    containers: [{ image: `${image.repository}@${image.digest}`, imagePullPolicy: "Always", resources }],
  });

  const [{ env, volumeMounts }] = spec.containers;
  expect([spec.volumes.at(-1), volumeMounts.at(-1)]).toEqual([...EVERY_VALUE.volumes, ...EVERY_VALUE.volumeMounts]);
  const files = volumeMounts.flatMap(({ name, mountPath }) =>
    (spec.volumes.find((volume) => volume.name === name).projected?.sources ?? []).map(
      ({ configMap, serviceAccountToken: token }) =>
        token
          ? [`${mountPath}/${token.path}`, `token for ${token.audience}`]
          : [`${mountPath}/${configMap.items[0].path}`, `${configMap.items[0].key} of ${configMap.name}`],
    ),
  );
  const content = new Map(files);
  expect(Object.fromEntries(env.slice(1).map(({ name, value }) => [name, content.get(value) ?? value]))).toEqual({
    HTTPS_PROXY: "http://proxy.example:3128",
    HTTP_PROXY: "proxy.example:8080",
    NO_PROXY: "*.example,10.0.0.0/8,[$(KUBERNETES_SERVICE_HOST)]:$(KUBERNETES_SERVICE_PORT)",
    NODE_EXTRA_CA_CERTS: "all.pem of trust",
    AWS_ROLE_ARN: EVERY_VALUE.workloadIdentity.aws.roleARN,
    AWS_WEB_IDENTITY_TOKEN_FILE: "token for openshift",
    AZURE_CLIENT_ID: EVERY_VALUE.workloadIdentity.azure.clientID,
    AZURE_TENANT_ID: EVERY_VALUE.workloadIdentity.azure.tenantID,
    AZURE_FEDERATED_TOKEN_FILE: "token for entra",
    GOOGLE_APPLICATION_CREDENTIALS: "pool.json of google",
    AWS_USE_FIPS_ENDPOINT: "true",
  });
  expect(content.get("/var/run/secrets/teardown/gcp-token")).toBe("token for pool");
});

test("no value is left out of those tests", () => {
  const missing = (defaults, given, path) =>
    Object.entries(defaults).flatMap(([key, value]) => {
      if (given[key] === undefined) return [path + key];
      const group = value.constructor === Object && key !== "nodeSelector";
      return group ? missing(value, given[key], `${path}${key}.`) : [];
    });
  const defaults = parse(readFileSync(join(CHART, "values.yaml"), "utf8"));
  expect(missing(defaults, EVERY_VALUE, "")).toEqual(["proxy.secret"]);
});

test.each([
  [
    ["a", "b"],
    ["RoleBinding a", "RoleBinding b"],
  ],
  [[], []],
])("rbac.cleanupNamespaces %j binds the right to delete only there", async (cleanupNamespaces, expected) => {
  const objects = await render({ rbac: { cleanupNamespaces } });
  const bindings = objects.filter(({ roleRef }) => roleRef?.name === "teardown-cleanup");
  expect(bindings.map(({ kind, metadata }) => `${kind} ${metadata.namespace}`)).toEqual(expected);
});

test("the CRDs and the memory limit can be left out", async () => {
  const objects = await render({ crds: { install: false }, resources: { limits: null } });
  expect(objects.map(({ kind }) => kind)).not.toContain("CustomResourceDefinition");
  expect(Object.keys(podOf(objects).spec.containers[0].resources)).toEqual(["requests"]);
});

test("it can be a conditional dependency of another chart", async () => {
  const { dir, remove } = scratch();
  try {
    cpSync(CHART, join(dir, "charts/teardown"), { recursive: true });
    const dependencies = [{ name: "teardown", version: "*", condition: "teardown.enabled" }];
    writeFileSync(
      join(dir, "Chart.yaml"),
      JSON.stringify({ apiVersion: "v2", name: "hub", version: "1.0.0", dependencies }),
    );
    const [on, off] = await Promise.all(
      [true, false].map((enabled) => render({ teardown: { enabled } }, { chart: dir })),
    );
    expect(byName(on)).toHaveProperty(["Deployment/teardown"]);
    expect(off).toEqual([]);
  } finally {
    remove();
  }
});

test("the notes say where the files are that the chart does not hold", async () => {
  const output = await helm(["install", "teardown", CHART, "--dry-run=client"], {
    values: { hive: { mode: "serve" } },
  });
  const lines = output
    .split("\nNOTES:\n")[1]
    .split("\n")
    .filter((line) => /(config|docs)\//.test(line));
  expect(lines).toEqual(Array(2).fill(expect.stringContaining("in the project's repository")));
});

test("the manual's values are accepted", async () => {
  const { text } = codeBlocks("yaml", ["docs/install.md"]).find(({ text }) => text.startsWith("image:"));
  expect(podOf(await render(parse(text))).spec.containers[0].args).toContain("--deny-account=012345678901");
});

test.each([
  [{ replicaCount: 1 }, /'replicaCount' not allowed/],
  [{ operator: { denyAccount: ["1"] } }, /\/operator.*'denyAccount' not allowed/],
  [{ operator: { denyAccounts: [123_456_789_012] } }, /denyAccounts\/0.*want string/],
  [{ operator: { ambientCredentialsNamespaces: ["!prod"] } }, /ambientCredentialsNamespaces\/0.*'!prod'/],
  [{ operator: { concurrency: 0 } }, /concurrency.*minimum/],
  [{ hive: { mode: false } }, /hive\/mode.*want string/],
  [{ hive: { mode: "on" } }, /hive\/mode.*'none', 'dry-run', 'serve'/],
  [{ image: { repository: "registry.example/teardown:1" } }, /image\/repository/],
  [{ image: { digest: "0a0a" } }, /image\/digest/],
  [{ jobs: { tolerations: ["pool:Never"] } }, /jobs\/tolerations\/0/],
  [{ resources: { limits: { memory: "1GB" } } }, /resources\/limits\/memory/],
  [{ rbac: { cleanupNamespaces: null } }, /missing property 'cleanupNamespaces'/],
  [{ rbac: { cleanupNamespaces: ["*", "a"] } }, /would confine nothing/],
  [{ proxy: { https: "http://me:hunter2@proxy.example" } }, /^(?![^]*hunter2)[^]*has a password.*proxy.secret/],
  [{ proxy: { http: "proxy.example", secret: "proxy" } }, /Set one or the others/],
  [{ workloadIdentity: { azure: { clientID: EVERY_VALUE.workloadIdentity.azure.clientID } } }, /both clientID and/],
  [{ workloadIdentity: { gcp: { configMap: "google" } } }, /both configMap and audience/],
  [{ podLabels: { "app.kubernetes.io/name": "mine" } }, /podLabels sets app.kubernetes.io\/name/],
  [{ proxy: { https: "proxy.example" }, env: [{ name: "NO_PROXY", value: "a" }] }, /env sets NO_PROXY/],
  [{ proxy: { https: "proxy.example" }, env: [{ name: "no_proxy", value: "a" }] }, /env sets no_proxy.*NO_PROXY/],
  [{ env: [{ name: "POD_NAMESPACE", value: "a" }] }, /env sets POD_NAMESPACE/],
])("%j is refused, and the error says where", async (values, error) => {
  await expect(render(values)).rejects.toThrow(error);
});
