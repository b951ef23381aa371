import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { parse, stringify } from "yaml";
import { start, teardown, until } from "../../support/command.js";
import { startKube } from "../../support/kube.js";
import { upstreamCrds } from "../../support/upstream-crds.js";
import { apiOf } from "./api.js";
import { startControllers } from "./controllers.js";
import { COMPONENTS, DEFINITIONS, labelsOf } from "./providers.js";

export const NAME_LABEL = "cluster.x-k8s.io/cluster-name";
export const HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup";
const INFRA = "infrastructure.cluster.x-k8s.io";

export const ownedBy = (...owners) =>
  owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid }));
export const sorted = (texts) => Array.from(texts, String).sort();
export const names = (entries) => entries.map(({ kind, id }) => `${kind}/${id}`).sort();

/** A control plane with stand-in controllers. v1beta1 is one from before v1beta2 existed. */
export async function startManagement({ version = "v1beta2", bare = false } = {}) {
  const kube = await startKube();
  const api = apiOf(kube.kubeconfig, version);
  let namespaces = 0;
  const management = {
    kube,
    api,
    controllers: startControllers(api),
    async namespace() {
      return (await api.create({ kind: "Namespace", metadata: { name: `fleet-${++namespaces}` } })).metadata.name;
    },
    /** Removes every Cluster, with no controller involved. */
    async forgetClusters() {
      for (const cluster of await api.list("Cluster")) {
        await api.patch(cluster, { metadata: { finalizers: null } });
        await api.delete(cluster);
      }
    },
    /** A kubeconfig for this cluster, changed by `edit`. */
    kubeconfigText(edit?) {
      const config = parse(readFileSync(kube.kubeconfig, "utf8"));
      edit?.({ cluster: config.clusters[0].cluster, user: config.users[0].user, context: config.contexts[0].context });
      return stringify(config);
    },
    file(content) {
      const path = join(kube.dir, randomUUID());
      writeFileSync(path, content);
      return path;
    },
    async stop() {
      await management.controllers.stop();
      api.close();
      await kube.stop();
    },
  };
  if (!bare) await installCrds(management, version);
  return management;
}

/** Gives a control plane that has the upstream CRDs what `clusterctl init` installs besides. */
export async function clusterctlInit({ kube, api }) {
  for (const { metadata } of await api.list("CustomResourceDefinition")) {
    const labels = labelsOf(metadata.name.includes(".infrastructure.") ? "infrastructure-dev" : "cluster-api");
    await api.patch({ kind: "CustomResourceDefinition", metadata }, { metadata: { labels } });
  }
  await kube.apply(...DEFINITIONS);
  await kube.established();
  await kube.apply(...COMPONENTS);
}

async function installCrds({ kube, api, file }, version) {
  if (version === "v1beta2") await kube.installUpstream("cluster.x-k8s.io");
  else {
    const items = upstreamCrds(["cluster.x-k8s.io"]);
    for (const { spec } of items)
      spec.versions = [{ ...spec.versions.find(({ name }) => name === version), storage: true }];
    await kube.kubectl("create", "-f", file(JSON.stringify({ apiVersion: "v1", kind: "List", items })));
    await kube.established();
  }
  // The garbage collector learns of new types late.
  const owner = { apiVersion: "v1", kind: "Secret", name: "gone", uid: randomUUID() };
  const probes = [
    ["DevMachineTemplate", { template: { spec: { backend: { inMemory: {} } } } }],
    ["Cluster", { paused: true }],
  ];
  for (const [kind, spec] of probes) {
    await api.create({ kind, metadata: { namespace: "default", name: "probe", ownerReferences: [owner] }, spec });
    await until("the garbage collector", async () => !(await api.get(kind, "default", "probe")), 120_000);
  }
}

/** Creates a Cluster as its controllers leave it: one control-plane Machine, and workers under a MachineDeployment. */
export async function seedCluster(api, namespace, name, { workers = 2, kubeconfig } = {}) {
  const old = api.version === "v1beta1";
  const ref = (kind, of) => ({
    ...(old ? { apiVersion: api.apiVersionOf(kind) } : { apiGroup: INFRA }),
    kind,
    name: of,
  });
  const made = [];
  const create = async (kind, own, owners, rest, finalizer) => {
    const metadata = {
      namespace,
      name: own,
      labels: { [NAME_LABEL]: name },
      ownerReferences: ownedBy(...owners),
      finalizers: finalizer && [finalizer],
    };
    for (const reference of metadata.ownerReferences) if (kind.endsWith("Machine")) reference.controller = true;
    made.push(`${kind}/${own}`);
    return api.create({ kind, metadata, ...rest });
  };
  const backend = { inMemory: {} };
  const machineSpec = (kind, of) => ({
    clusterName: name,
    bootstrap: { dataSecretName: `${name}-join` },
    infrastructureRef: ref(kind, of),
  });
  const machine = async (own, owner) => {
    const providerID = `dev:///${namespace}/${own}`;
    const created = await create(
      "Machine",
      own,
      [owner],
      { spec: { ...machineSpec("DevMachine", own), providerID } },
      "machine.cluster.x-k8s.io",
    );
    await create("DevMachine", own, [created], { spec: { backend, providerID } }, `devmachine.${INFRA}`);
    return created;
  };

  const cluster = await create(
    "Cluster",
    name,
    [],
    { spec: { infrastructureRef: ref("DevCluster", name) } },
    "cluster.cluster.x-k8s.io",
  );
  await api.patchStatus(
    cluster,
    old ? { infrastructureReady: true } : { initialization: { infrastructureProvisioned: true } },
  );
  const infrastructure = await create("DevCluster", name, [cluster], { spec: { backend } }, `devcluster.${INFRA}`);
  const template = await create("DevMachineTemplate", `${name}-md`, [cluster], {
    spec: { template: { spec: { backend } } },
  });
  const labels = { [NAME_LABEL]: name };
  const spec = {
    clusterName: name,
    replicas: workers,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: machineSpec("DevMachineTemplate", `${name}-md`) },
  };
  const deployment = await create(
    "MachineDeployment",
    `${name}-md`,
    [cluster],
    { spec },
    "cluster.x-k8s.io/machinedeployment",
  );
  const set = await create("MachineSet", `${name}-md-a`, [deployment], { spec }, "cluster.x-k8s.io/machineset");
  const controlPlane = await machine(`${name}-cp`, cluster);
  const workerMachines = await Readable.from(Array.from({ length: workers }, (_, index) => `${name}-worker${index}`))
    .map((own) => machine(own, set), { concurrency: 10 })
    .toArray();
  await create("Secret", `${name}-join`, [cluster], { stringData: { value: "join-token" } });
  if (kubeconfig) await create("Secret", `${name}-kubeconfig`, [cluster], { stringData: { value: kubeconfig } });
  const cloud = [
    ...[controlPlane, ...workerMachines].map((one) => one.spec.providerID),
    `network of ${namespace}/${name}`,
  ];
  return {
    cluster,
    infrastructure,
    template,
    deployment,
    set,
    controlPlane,
    workers: workerMachines,
    objects: sorted(made),
    cloud: sorted(cloud),
    /** Adds an object of the Cluster. */
    async add(kind, own, ...rest) {
      this.objects = sorted([...this.objects, `${kind}/${own}`]);
      return create(kind, own, ...rest);
    },
  };
}

/** No kind or minikube of the developer's is ever on the PATH. */
function invocation(name, namespace, kubeconfig, flags, env) {
  const args = ["delete", "cluster", name, "-n", namespace, "--kubeconfig", kubeconfig, "--output", "json", ...flags];
  return [args, { env: { PATH: "/nonexistent", ...env } }];
}

export const deleteCluster = (name, namespace, kubeconfig, flags = ["--yes"], env = {}) =>
  teardown(...invocation(name, namespace, kubeconfig, flags, env));
export const startDeletion = (name, namespace, kubeconfig, flags = ["--yes"], env = {}) =>
  start(...invocation(name, namespace, kubeconfig, flags, env));
