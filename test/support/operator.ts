import { freePort } from "./aws.js";
import { start, until } from "./command.js";

export const DEPROVISIONS = "clusterdeprovisions.teardown.dev";

/**
 * Starts `teardown operator` with `kubeconfig` (from `kube.install()`, for the shipped RBAC), and waits until it
 * leads unless `lead` is false. `flags` may set another --lease-duration.
 */
export async function startOperator(kubeconfig, { flags = [], env = {}, lead = true } = {}) {
  const address = `127.0.0.1:${await freePort()}`;
  const addresses = ["--health-address", address, "--metrics-address", address];
  // A busy machine must not cost a test its leader.
  const lease = flags.includes("--lease-duration") ? [] : ["--lease-duration", "60s"];
  const args = ["operator", "--kubeconfig", kubeconfig, ...lease, ...addresses, ...flags];
  const { child, output, done } = start(args, { env });
  const operator = {
    address,
    child,
    done,
    log: () => output.stderr,
    /** Waits for a text in the log, and fails at once if the process has ended without it. */
    logged: (text) =>
      until(`"${text}" in the operator's log`, () => {
        if (output.stderr.includes(text)) return true;
        if (child.exitCode !== null) throw new Error(`The operator has exited:\n${output.stderr}`);
      }),
    fetch: (path) => fetch(`http://${address}${path}`),
    /** The sum of the samples of a metric whose labels include all these texts. */
    async metric(name, ...labels) {
      const lines = (await (await operator.fetch("/metrics")).text()).split("\n");
      return lines
        .filter((line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)))
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },
    /** Resolves to the exit code and the output. */
    stop(signal = "SIGTERM") {
      child.kill(signal);
      child.kill("SIGCONT");
      return done;
    },
  };
  await operator.logged(lead ? '"Leading"' : "Waiting for the Lease").catch(async (error) => {
    await operator.stop("SIGKILL");
    throw error;
  });
  return operator;
}

export const deprovision = (namespace, name, spec) => ({
  apiVersion: "teardown.dev/v1alpha1",
  kind: "ClusterDeprovision",
  metadata: { namespace, name },
  spec,
});

export const secret = (namespace, name, stringData) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name },
  stringData,
});

export const condition = (object, type) => object?.status?.conditions?.find((one) => one.type === type);

/** Waits until the status describes the present spec and satisfies `holds`, and returns the resource. */
export async function untilStatus(kube, namespace, name, holds, type = DEPROVISIONS) {
  let object;
  const probe = async () => {
    object = await kube.get(type, name, "-n", namespace);
    const { observedGeneration = object.metadata.generation } = object.status ?? {};
    if (object.status && observedGeneration === object.metadata.generation && holds(object.status, object)) return true;
    await new Promise((resolve) => setTimeout(resolve, 300));
  };
  await until(`the status of ${name}`, probe, 150_000).catch((error) => {
    throw new Error(`${error.message}: ${JSON.stringify(object?.status, null, 1)}`);
  });
  return object;
}
