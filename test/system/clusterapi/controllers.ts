/**
 * A stand-in for the controllers of Cluster API 1.13 and of its in-memory provider. Each looks at its own object's
 * deletionTimestamp, not at the Cluster's, and does nothing while that object or the Cluster is paused. What one would
 * create is recorded instead. The garbage collector is the real one.
 */
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { runPods } from "./pods.js";

const WORKLOADS = ["MachinePool", "MachineDeployment", "MachineSet", "Machine"];
const OK_TO_DELETE = "runtime.cluster.x-k8s.io/ok-to-delete";
const KCP_HOOK = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup";

const deleting = ({ metadata }) => metadata.deletionTimestamp !== undefined;
const annotated = ({ metadata }, prefix) =>
  Object.keys(metadata.annotations ?? {}).some((key) => key.startsWith(prefix));
const isPaused = (object) => annotated(object, "cluster.x-k8s.io/paused");
const owns = (owner, { metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid);
const matches = ({ matchLabels = {} } = {}, labels = {}) =>
  Object.entries(matchLabels).every(([key, value]) => labels[key] === value);
const isTheirs = (finalizer) => finalizer.includes("cluster.x-k8s.io");

export function startControllers(api) {
  const state = {
    /** The cloud resources that these controllers have destroyed, in order. */
    destroyed: [],
    /** What they have set out to create. */
    created: new Set(),
    /** An extension's name for each call of its BeforeClusterDelete hook. */
    asked: [],
    /** While set, that hook says to try again later. */
    vetoes: false,
    /** While set, they do nothing. */
    held: false,
    /** While set, Pods are not made ready. */
    podsPending: false,
  };
  /** The provider can delete machines only once it has reconciled their DevCluster. */
  const connected = new Set();
  const create = (what, { kind, metadata }) => state.created.add(`${what} of ${kind} ${metadata.name}`);
  const release = (object) =>
    api.patch(object, { metadata: { finalizers: object.metadata.finalizers?.filter((one) => !isTheirs(one)) ?? [] } });

  /** Resolves to whether they are gone. */
  async function remove(objects) {
    for (const object of objects) if (!deleting(object)) await api.delete(object);
    return objects.length === 0;
  }

  async function destroy(object, id) {
    if (!object.metadata.finalizers?.some(isTheirs)) return;
    await release(object);
    if (id) state.destroyed.push(id);
  }

  async function callHooks(cluster) {
    const { labels } = (await api.get("Namespace", undefined, cluster.metadata.namespace)).metadata;
    const configs = (await api.list("ExtensionConfig")).filter(
      ({ spec, status }) => status?.handlers && matches(spec.namespaceSelector, labels),
    );
    state.asked.push(...configs.map(({ metadata }) => metadata.name));
    if (configs.length === 0 || !state.vetoes)
      await api.patch(cluster, { metadata: { annotations: { [OK_TO_DELETE]: "" } } });
  }

  /** By kind: what its controller does for an object that is deleting, and for one that is not. */
  function controllersOf(cluster, objects) {
    const all = (...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
    const under = (owner, ...kinds) => all(...kinds).filter((object) => owns(owner, object));
    const named = (ref) => all(ref?.kind).filter(({ metadata }) => metadata.name === ref.name);
    const { topology, controlPlaneRef, infrastructureRef } = cluster.spec;
    const workers = () => all(...WORKLOADS).filter((one) => !named(controlPlaneRef).some((plane) => owns(plane, one)));
    const isProvisioned =
      cluster.status?.initialization?.infrastructureProvisioned ?? cluster.status?.infrastructureReady;
    const scale = (owner) => under(owner, "Machine").length < owner.spec.replicas && create("Machine", owner);
    const releaseAfter = async (object, parts) => (await remove(parts)) && release(object);
    return {
      Cluster: {
        async deleting() {
          if (topology && !annotated(cluster, OK_TO_DELETE)) return callHooks(cluster);
          await remove(under(cluster, ...WORKLOADS));
          if (workers().length === 0 && (await remove(named(controlPlaneRef))))
            await releaseAfter(cluster, named(infrastructureRef));
        },
        normal() {
          for (const { name } of topology?.workers?.machineDeployments ?? [])
            if (named({ kind: "MachineDeployment", name: `${cluster.metadata.name}-${name}` }).length === 0)
              state.created.add(`MachineDeployment ${name}`);
        },
      },
      MachineDeployment: {
        deleting: (own) => releaseAfter(own, under(own, "MachineSet")),
        normal: (own) =>
          under(own, "MachineSet").some(({ spec }) => spec.template.spec.version === own.spec.template.spec.version) ||
          create("MachineSet", own),
      },
      MachineSet: { deleting: (own) => releaseAfter(own, under(own, "Machine")), normal: scale },
      MachinePool: { deleting: (own) => releaseAfter(own, named(own.spec.template.spec.infrastructureRef)) },
      KubeadmControlPlane: {
        async deleting(own) {
          if (workers().length > 0) return;
          for (const machine of under(own, "Machine"))
            await api.patch(machine, { metadata: { annotations: { [KCP_HOOK]: null } } });
          await releaseAfter(own, under(own, "Machine"));
        },
        normal: scale,
      },
      MachineHealthCheck: {
        normal: (own) =>
          all("Machine")
            .filter((one) => own.spec.remediation && annotated(one, "cluster.x-k8s.io/remediate-machine"))
            .map((one) => create("remediation", one)),
      },
      Machine: {
        deleting(own) {
          const hooked =
            annotated(own, "pre-terminate.delete.hook.") ||
            (!deleting(cluster) && annotated(own, "pre-drain.delete.hook."));
          return hooked || releaseAfter(own, named(own.spec.infrastructureRef));
        },
      },
      DevMachine: {
        deleting(own) {
          const owner = own.metadata.ownerReferences?.find(({ kind }) => kind === "Machine");
          if (!owner) return release(own);
          const canAct = named(owner).length > 0 && (connected.has(cluster.metadata.uid) || !isProvisioned);
          return canAct && destroy(own, own.spec.providerID);
        },
        normal: (own) => own.spec.providerID || create("instance", own),
      },
      DevMachinePool: {
        deleting: (own) => destroy(own),
        normal: (own) => own.spec.providerIDList || create("instance", own),
      },
      DevCluster: {
        deleting: (own) => destroy(own, `network of ${own.metadata.namespace}/${own.metadata.name}`),
        normal: (own) => (isProvisioned ? connected.add(cluster.metadata.uid) : create("network", own)),
      },
    };
  }

  /** These two controllers take no notice of the Cluster's pause. */
  async function bindResources(cluster) {
    const { namespace, name, labels } = cluster.metadata;
    const binding = await api.get("ClusterResourceSetBinding", namespace, name);
    if (deleting(cluster))
      return binding && (!cluster.spec.topology || annotated(cluster, OK_TO_DELETE)) && api.delete(binding);
    for (const set of binding ? [] : await api.list("ClusterResourceSet", namespace))
      if (matches(set.spec.clusterSelector, labels)) create("binding", set);
  }

  async function reconcile(cluster) {
    const { namespace, name } = cluster.metadata;
    await bindResources(cluster);
    if (cluster.spec.paused || isPaused(cluster)) return;
    const kinds = Object.keys(controllersOf(cluster, [])).filter((kind) => kind !== "Cluster");
    const listed = (await Promise.all(kinds.map((kind) => api.list(kind, namespace)))).flat();
    const objects = listed.filter(({ metadata }) => metadata.labels?.["cluster.x-k8s.io/cluster-name"] === name);
    const controllers = controllersOf(cluster, objects);
    await Readable.from([cluster, ...objects].filter((object) => !isPaused(object))).forEach(
      async (object) => controllers[object.kind][deleting(object) ? "deleting" : "normal"]?.(object),
      { concurrency: 10 },
    );
  }

  /** Resolves to whether a deletion is under way. */
  async function once() {
    if (!state.podsPending) await runPods(api);
    const clusters = await api.list("Cluster");
    for (const cluster of clusters) if (!state.held) await reconcile(cluster);
    return clusters.some(deleting) && !state.held;
  }

  let latest = Promise.resolve();
  // Like real controllers they outlast a server that is down, and try again.
  const pass = () => (latest = latest.then(once).catch(() => {}));
  let running = true;
  const loop = (async () => {
    while (running) await setTimeout((await pass()) ? 150 : 700);
  })();
  return Object.assign(state, { pass, stop: () => ((running = false), loop) });
}
