/** Tells whether a Cluster is the very cluster that manages it. Addresses say nothing: one cluster has many. */

import * as z from "zod";
import { CloudError, Failure, isClass, unless } from "../../engine/errors.js";
import { groupBy } from "../../engine/lists.js";
import type { Runtime } from "../../engine/runtime.js";
import { parseYaml } from "../../input/yaml.js";
import { type CallOptions, KubeClient } from "../../kube/client.js";
import { findType } from "../../kube/discovery.js";
import type { KubeConfig } from "../../kube/kubeconfig.js";
import { CONFIG_MAPS, type KubeObject, NAMESPACES, NODES, SECRETS } from "../../kube/objects.js";
import { type ApiObject, CLUSTER_LABEL, describe, GROUP } from "./objects.js";
import { listSummaries, type StoredCluster } from "./types.js";

/** A cluster that is being deleted is often broken, so it is not waited for. */
const PROBE_MS = 5000;

const text = z.string().optional();
/** Only what is in the Secret itself: whoever wrote it must not get a command run or a file read here. */
const kubeconfigSchema = z.object({
  "current-context": text,
  contexts: z.array(z.object({ name: text, context: z.object({ cluster: text, user: text }) })).default([]),
  clusters: z.array(
    z.object({
      name: text,
      cluster: z.object({
        server: z.url({ protocol: /^https?$/ }),
        "certificate-authority-data": text,
        "tls-server-name": text,
        "insecure-skip-tls-verify": z.boolean().optional(),
      }),
    }),
  ),
  users: z
    .array(
      z.object({
        name: text,
        user: z.object({ token: text, "client-certificate-data": text, "client-key-data": text }),
      }),
    )
    .default([]),
});

/** The UID of kube-system, which a cluster keeps for life. */
export async function identityOf(client: KubeClient, options?: CallOptions): Promise<string> {
  return (await client.get(NAMESPACES, { name: "kube-system" }, options)).metadata.uid;
}

/** The evidence that `cluster` manages itself, if it does. Refuses if no evidence either way may be read. */
export async function selfManagement(
  client: KubeClient,
  runtime: Runtime,
  cluster: StoredCluster,
): Promise<string | undefined> {
  const { name, namespace = "" } = cluster.metadata;
  const secretName = `${name}-kubeconfig`;
  const read = client.find<ApiObject>(SECRETS, { namespace, name: secretName }).then((found) => ({ found }));
  const [secret, nodes] = await Promise.all([unless("denied", read), unless("denied", nodeEvidence(client, cluster))]);
  if (nodes?.certain) return nodes.certain;
  const config = secret?.found && readKubeconfig(secret.found);
  const answer = config && (await reachesItself(client, config, cluster, runtime));
  if (typeof answer === "boolean")
    return answer ? `Secret ${secretName} leads back to the management cluster` : undefined;
  if (nodes?.likely) return nodes.likely;
  const sameAuthority = config && (await sharesAuthority(client, config, namespace));
  if (sameAuthority) return `Secret ${secretName} names the management cluster's own certificate authority`;
  const cause = !secret
    ? `Secret ${secretName} may not be read`
    : secret.found && (answer ?? `Secret ${secretName} holds no kubeconfig`);
  if (!cause) return undefined;
  if (!nodes && sameAuthority === undefined) {
    throw new Failure(
      "Refused",
      `Whether ${describe(cluster)} manages itself cannot be told: ${cause}, and Nodes may not be listed. Nothing was changed. Grant get on that Secret, or list on Nodes.`,
    );
  }
  const instead = nodes
    ? "none of its Machines is a Node of the management cluster"
    : "it has another certificate authority";
  runtime.warn(
    `${describe(cluster)} could not be asked who it is (${cause}). It is taken not to manage itself, since ${instead}.`,
  );
  return undefined;
}

function readKubeconfig(secret: ApiObject): KubeConfig | undefined {
  let file: z.infer<typeof kubeconfigSchema>;
  try {
    file = kubeconfigSchema.parse(parseYaml(Buffer.from(secret.data?.value ?? "", "base64"), "it"));
  } catch {
    return undefined;
  }
  const context = file.contexts.find(({ name }) => name === file["current-context"])?.context;
  const cluster = (file.clusters.find(({ name }) => name === context?.cluster) ?? file.clusters[0])?.cluster;
  const user = (file.users.find(({ name }) => name === context?.user) ?? file.users[0])?.user;
  if (!cluster) return undefined;
  return {
    cluster: {
      server: cluster.server,
      caData: cluster["certificate-authority-data"],
      tlsServerName: cluster["tls-server-name"],
      skipTLSVerify: cluster["insecure-skip-tls-verify"] ?? false,
    },
    user: {
      name: "workload",
      token: user?.token,
      certData: user?.["client-certificate-data"],
      keyData: user?.["client-key-data"],
    },
  };
}

/** Whether both connections see the same objects, or why the workload cluster gave no answer. */
async function reachesItself(
  client: KubeClient,
  config: KubeConfig,
  cluster: StoredCluster,
  { signal }: Runtime,
): Promise<boolean | string> {
  const own = await unless("denied", identityOf(client));
  const workload = KubeClient.from(config);
  const call = { signal, timeoutMs: PROBE_MS };
  try {
    if (own !== undefined) return own === (await identityOf(workload, call));
    return cluster.metadata.uid === (await workload.get(cluster.type, cluster.metadata, call)).metadata.uid;
  } catch (error) {
    if (own === undefined && isClass(error, "gone")) return false;
    if (error instanceof CloudError) return error.message;
    throw error;
  } finally {
    workload.close();
  }
}

/** Annotations are only `likely`: the management cluster may itself be a workload cluster of the same name. */
async function nodeEvidence(
  client: KubeClient,
  cluster: StoredCluster,
): Promise<{ certain?: string; likely?: string }> {
  const { name, namespace = "" } = cluster.metadata;
  const lists = ["Machine", "MachinePool"].map(async (kind) => {
    const type = await findType(client, GROUP, kind);
    return type ? listSummaries(client, type, namespace) : [];
  });
  const machines = (await Promise.all(lists)).flat().filter(({ clusterName }) => clusterName === name);
  const machineWith = groupBy(machines, ({ providerIDs, nodeUID }) => [...providerIDs, nodeUID]);
  let likely: string | undefined;
  for await (const { items } of client.pages<KubeObject & { spec?: { providerID?: string } }>(NODES)) {
    for (const { metadata, spec } of items) {
      const [machine] = [spec?.providerID, metadata.uid].flatMap(machineWith);
      if (machine) return { certain: `${describe(machine)} is the management cluster's Node ${metadata.name}` };
      const { annotations = {} } = metadata;
      if (annotations[CLUSTER_LABEL] === name && annotations[`${GROUP}/cluster-namespace`] === namespace) {
        likely ??= `the management cluster's Node ${metadata.name} is annotated as this Cluster's`;
      }
    }
  }
  return { likely };
}

/** Undefined if either side's authority is unknown. */
async function sharesAuthority(
  client: KubeClient,
  config: KubeConfig,
  namespace: string,
): Promise<boolean | undefined> {
  const root = await unless("denied", client.find<ApiObject>(CONFIG_MAPS, { namespace, name: "kube-root-ca.crt" }));
  const certificates = (pem = ""): string[] => pem.replace(/\s/g, "").match(/(?<=BEGINCERTIFICATE-----)[^-]+/g) ?? [];
  const own = certificates(root?.data?.["ca.crt"]);
  const named = certificates(Buffer.from(config.cluster.caData ?? "", "base64").toString());
  return own.length > 0 && named.length > 0 ? named.some((certificate) => own.includes(certificate)) : undefined;
}
