import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { ROOT, SEALED_ENV, scratch } from "./command.js";
import { connectionOf, send } from "./kube-http.js";
import { upstreamCrds } from "./upstream-crds.js";

export const OPERATOR_NAMESPACE = "teardown-system";
export const OPERATOR_USER = `system:serviceaccount:${OPERATOR_NAMESPACE}:teardown`;
const WRITES = ["create", "update", "patch", "delete", "deletecollection"];

/** The types that tests poll, by kubectl's name for them: where they are served, and their plural. */
const POLLED = {
  "clusterdeprovisions.teardown.dev": ["/apis/teardown.dev/v1alpha1", "clusterdeprovisions"],
  "provisionings.teardown.dev": ["/apis/teardown.dev/v1alpha1", "provisionings"],
  "clusterdeprovisions.hive.openshift.io": ["/apis/hive.openshift.io/v1", "clusterdeprovisions"],
  clusteroperator: ["/apis/config.openshift.io/v1", "clusteroperators"],
  lease: ["/apis/coordination.k8s.io/v1", "leases"],
  jobs: ["/apis/batch/v1", "jobs"],
  events: ["/api/v1", "events"],
  pods: ["/api/v1", "pods"],
};

/** The path for `TYPE [NAME] [-n NAMESPACE]`, if the type is polled and the place is beyond doubt. */
function polledPath(args) {
  const [, type, name, namespace] = /^(\S+)(?: ([^-]\S*))?(?: -n (\S+))?$/.exec(args.join(" ")) ?? [];
  const [root, plural] = POLLED[type] ?? [];
  const place = /^(provisionings|clusteroperators)$/.test(plural) ? [] : namespace && ["namespaces", namespace];
  return root && place && [root, ...place, plural, name].filter(Boolean).join("/");
}

/** kubectl names the type of each item, and prints nothing for an empty list. */
function asKubectl(found) {
  if (!found?.items) return found;
  const type = { apiVersion: found.apiVersion, kind: found.kind.replace(/List$/, "") };
  return found.items.length === 0 ? undefined : { items: found.items.map((item) => ({ ...type, ...item })) };
}

function execute(program, args, { input, env } = {}) {
  return new Promise((resolve, reject) => {
    const options = { env: { ...SEALED_ENV, ...env }, maxBuffer: 2 ** 28 };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      error ? reject(new Error(`${program} ${args.join(" ")}: ${stderr || error.message}`)) : resolve(stdout),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Starts etcd, kube-apiserver and kube-controller-manager on loopback. `env` goes to test/rigs/kube.sh. */
export async function startKube(env = {}) {
  const { dir, remove } = scratch();
  const rig = (verb) => execute(join(ROOT, "test/rigs/kube.sh"), [verb, dir], { env: { RIG_TIMEOUT: "170", ...env } });
  await rig("up").catch((error) => {
    // Another rig may have picked the same free ports at the same moment.
    if (!/address already in use/.test(error.message)) throw error;
    return rig("up");
  });
  const { kube, connection } = controlPlaneIn(dir);
  return Object.assign(kube, {
    stopApi: () => rig("stop-api").then(() => connection.agent.destroy()),
    startApi: () => rig("start-api"),
    async stop() {
      connection.agent.destroy();
      await rig("down");
      remove();
    },
  });
}

/** The means to use a running control plane, whose folder is `dir`. */
export function controlPlaneIn(dir, kubeconfig = join(dir, "kubeconfig")) {
  const run = (args, input) =>
    execute("kubectl", ["--kubeconfig", kubeconfig, "--cache-dir", join(dir, "cache"), ...args], { input });
  // `kubectl wait` fails at once for a CRD that is too new to have any condition.
  const established = () =>
    run(["wait", "--for=condition=Established", "--timeout=120s", "crd", "--all"]).catch((error) =>
      error.message.includes(".status.conditions accessor error") ? established() : Promise.reject(error),
    );
  const connection = connectionOf(kubeconfig);
  let auditStart = 0;

  const kube = {
    dir,
    /** The cluster admin's. */
    kubeconfig,
    /** Resolves to stdout; rejects with stderr. */
    kubectl: (...args) => run(args),
    /** Waits until every CRD is served. */
    established,
    /** Takes objects, or YAML text. */
    apply: (...objects) =>
      run(
        ["apply", "-f", "-"],
        objects
          .map((o) => (typeof o === "string" ? o : JSON.stringify(o)))
          .join("\n---\n")
          .replace(/^/, "---\n"),
      ),
    /** `kubectl get ... -o json`, parsed; undefined if there is no such object. */
    async get(...args) {
      const path = polledPath(args);
      if (path) return send(connection, "GET", path).then(asKubectl);
      const text = await run(["get", ...args, "--ignore-not-found", "-o", "json"]);
      return text ? JSON.parse(text) : undefined;
    },
    /** Applies the shipped manifests, and returns a kubeconfig of the shipped ServiceAccount. */
    async install() {
      await run(["apply", "-k", join(ROOT, "manifests")]);
      await established();
      return kube.kubeconfigOf(OPERATOR_NAMESPACE, "teardown");
    },
    async kubeconfigOf(namespace, serviceAccount) {
      const config = parse(readFileSync(kubeconfig, "utf8"));
      config.users[0].user.token = (await run(["create", "token", serviceAccount, "-n", namespace])).trim();
      config.contexts[0].context.namespace = namespace;
      const file = join(dir, `${namespace}.${serviceAccount}.kubeconfig`);
      writeFileSync(file, stringify(config));
      return file;
    },
    /** Installs the upstream CRDs whose file names contain any of these texts. */
    async installUpstream(...texts) {
      const list = { apiVersion: "v1", kind: "List", items: upstreamCrds(texts) };
      await run(["apply", "--server-side", "-f", "-"], JSON.stringify(list));
      await established();
    },
    /** The requests of `user` since `forgetAudit`: everyone's writes, and the operator's reads too. */
    audit(user = OPERATOR_USER) {
      const lines = readFileSync(join(dir, "audit.log")).subarray(auditStart).toString().split("\n").slice(0, -1);
      return lines
        .filter((line) => line.includes(user))
        .map((line) => JSON.parse(line))
        .filter((entry) => entry.user.username === user)
        .map(({ verb, objectRef, responseStatus, requestObject, requestReceivedTimestamp, requestURI, user: who }) => ({
          verb,
          resource: objectRef?.resource,
          subresource: objectRef?.subresource,
          namespace: objectRef?.namespace,
          name: objectRef?.name,
          code: responseStatus?.code,
          body: requestObject,
          uri: requestURI,
          at: Date.parse(requestReceivedTimestamp),
          /** Differs for each token, so it tells replicas apart. */
          credential: who.extra?.["authentication.kubernetes.io/credential-id"]?.[0],
        }));
    },
    /** All writes but those to the Lease. */
    writes: (user) => kube.audit(user).filter(({ verb, resource }) => WRITES.includes(verb) && resource !== "leases"),
    refusals: (user) => kube.audit(user).filter(({ code }) => code === 401 || code === 403),
    forgetAudit() {
      auditStart = readFileSync(join(dir, "audit.log")).lastIndexOf("\n") + 1;
    },
  };
  return { kube, connection };
}

/** Stands in for a CRD of which only a few fields are read. */
export function schemalessCrd(group, kind, plural) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const spec = {
    group,
    scope: "Cluster",
    names: { kind, plural },
    versions: [{ name: "v1", served: true, storage: true, schema }],
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec,
  };
}
