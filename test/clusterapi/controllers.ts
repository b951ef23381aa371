/**
 * A stand-in for Cluster API's controllers and a provider's, as far as deletion goes: workers, then infrastructure,
 * then the finalizer, and nothing while paused. The garbage collector is the real one.
 */
import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";

export function startControllers(api) {
  const state = {
    /** The cloud resources that these controllers have destroyed, in order. */
    destroyed: [],
    /** While set, they do nothing. */
    held: false,
    /** While set, Pods are not made ready. */
    podsPending: false,
  };
  const deleting = ({ metadata }) => metadata.deletionTimestamp !== undefined;
  const isPaused = ({ spec, metadata }) =>
    spec?.paused || metadata.annotations?.["cluster.x-k8s.io/paused"] !== undefined;
  const release = (object) =>
    api.patch(object, {
      metadata: { finalizers: object.metadata.finalizers?.filter((one) => !one.includes("cluster.x-k8s.io")) ?? [] },
    });
  const isHeld = ({ metadata }) => metadata.finalizers?.some((one) => one.includes("cluster.x-k8s.io"));

  /** Resolves to whether the part is gone. */
  async function destroy(namespace, { kind, name }) {
    const part = await api.get(kind, namespace, name);
    if (!part) return true;
    await api.delete(part);
    if (!isHeld(part)) return false;
    await release(part);
    state.destroyed.push(part.spec.providerID ?? `network of ${namespace}/${name}`);
    return false;
  }

  async function reconcile(cluster) {
    const { namespace, name } = cluster.metadata;
    const own = async (kind) => (await api.list(kind, namespace)).filter(({ spec }) => spec.clusterName === name);
    const [deployments, machines] = await Promise.all([own("MachineDeployment"), own("Machine")]);
    const direct = [...deployments, ...machines].filter(({ metadata }) =>
      metadata.ownerReferences?.some(({ uid }) => uid === cluster.metadata.uid),
    );
    for (const object of direct) if (!deleting(object)) await api.delete(object);
    const hooked = ({ metadata }) =>
      Object.keys(metadata.annotations ?? {}).some((key) => key.includes(".delete.hook."));
    await Readable.from(machines.filter((machine) => deleting(machine) && isHeld(machine) && !hooked(machine))).forEach(
      async (machine) => (await destroy(namespace, machine.spec.infrastructureRef)) && release(machine),
      { concurrency: 10 },
    );
    if (deployments.length + machines.length === 0 && (await destroy(namespace, cluster.spec.infrastructureRef)))
      await release(cluster);
  }

  /** Resolves to whether a deletion is under way. */
  async function pass() {
    for (const pod of state.podsPending ? [] : await api.list("Pod")) {
      if (pod.status.phase === "Pending")
        await api.patchStatus(pod, { phase: "Running", conditions: [{ type: "Ready", status: "True" }] });
    }
    const due = (await api.list("Cluster")).filter((cluster) => deleting(cluster) && !isPaused(cluster));
    for (const cluster of due) if (!state.held) await reconcile(cluster);
    return due.length > 0 && !state.held;
  }

  let running = true;
  const loop = (async () => {
    // Like real controllers they outlast a server that is down, and try again.
    while (running)
      await pass()
        .catch(() => {})
        .then((busy) => setTimeout(busy ? 150 : 700));
  })();
  return Object.assign(state, { stop: () => ((running = false), loop) });
}
