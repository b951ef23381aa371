import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { teardown, until } from "../../support/command.js";

/** The namespace's Pod that has not ended yet. */
export const pendingPod = ({ kube, ns }) =>
  until("a Job's Pod", async () =>
    (await kube.get("pods", "-n", ns))?.items.find(
      (pod) => pod.status.phase === "Pending" && !pod.metadata.deletionTimestamp,
    ),
  );

/** `more` holds other fields of the status, and the state of a `sidecar`. */
export function setPodStatus({ kube, ns }, pod, phase, state, more = {}) {
  const [{ name, image }] = pod.spec.containers;
  const container = (name, state) => ({ name, image, imageID: "", ready: false, restartCount: 0, state });
  const { sidecar, ...fields } = more;
  const containerStatuses = [state && container(name, state), sidecar && container("sidecar", sidecar)].filter(Boolean);
  const status = { phase, containerStatuses, ...fields };
  return kube.kubectl(
    "patch",
    "pod",
    pod.metadata.name,
    "-n",
    ns,
    "--subresource=status",
    "--type=merge",
    "-p",
    JSON.stringify({ status }),
  );
}

/**
 * Does the kubelet's work: lays out the mounts, runs the container's own arguments, and writes the Pod's status. The
 * process also gets the sealed environment's AWS keys, which it must not use, and the variables of `surroundings`.
 */
export async function runPod(world, pod, surroundings = {}) {
  const { kube, ns } = world;
  const [container] = pod.spec.containers;
  const root = join(kube.dir, pod.metadata.uid);
  const result = join(root, "termination-log");
  const paths = new Map([[container.terminationMessagePath, result]]);
  for (const { name, mountPath } of container.volumeMounts) {
    const { secret, configMap } = pod.spec.volumes.find((volume) => volume.name === name);
    const dir = join(root, name);
    paths.set(mountPath, dir);
    mkdirSync(join(dir, "..data"), { recursive: true });
    if (!secret && !configMap) continue;
    const { data = {} } = await kube.get(
      secret ? "secret" : "configmap",
      secret?.secretName ?? configMap.name,
      "-n",
      ns,
    );
    for (const { key, path } of (secret ?? configMap).items ?? Object.keys(data).map((key) => ({ key, path: key }))) {
      writeFileSync(join(dir, "..data", path), Buffer.from(data[key], secret ? "base64" : "utf8"));
      symlinkSync(join("..data", path), join(dir, path));
    }
  }
  writeFileSync(result, "");
  const env = Object.fromEntries((container.env ?? []).map(({ name, value }) => [name, value]));
  const run = await teardown(
    container.args.map((arg) => paths.get(arg) ?? arg.replaceAll("$$", "$")),
    { env: { ...surroundings, ...env } },
  );
  const message = readFileSync(result).subarray(-4096).toString();
  await setPodStatus(world, pod, run.code === 0 ? "Succeeded" : "Failed", {
    terminated: { exitCode: run.code, message },
  });
  return run;
}
