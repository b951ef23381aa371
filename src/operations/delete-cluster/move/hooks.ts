/** The runtime extensions that have a say before a Cluster is deleted. Cluster API asks only those that it knows. */
import type { KubeClient } from "../../../kube/client.js";
import { findType } from "../../../kube/discovery.js";
import type { KubeObject } from "../../../kube/objects.js";
import { type LabelSelector, selects } from "../../../kube/selector.js";
import { annotation } from "../../../platforms/clusterapi/marks.js";
import { type ApiObject, type Condition, describe, GROUP } from "../../../platforms/clusterapi/objects.js";
import type { Manifest } from "./components.js";
import { withoutAssigned } from "./harvest.js";
import { type Steps, waitFor } from "./objects.js";

const RUNTIME = `runtime.${GROUP}`;
const HOOK = "BeforeClusterDelete";

export type Extension = KubeObject &
  Manifest & {
    spec?: { clientConfig?: { service?: { name: string; namespace: string } }; namespaceSelector?: LabelSelector };
    status?: { handlers?: { requestHook?: { hook?: string } }[]; conditions?: Condition[] };
  };

async function extensionsOf(client: KubeClient): Promise<Extension[]> {
  const type = await findType(client, RUNTIME, "ExtensionConfig");
  return type ? client.list<Extension>(type) : [];
}

function hasHook(extension: Extension | undefined): boolean {
  return extension?.status?.handlers?.some(({ requestHook }) => requestHook?.hook === HOOK) ?? false;
}

/** Those that `client`'s controllers would ask about `cluster`, in this namespace. */
export async function deletionHooks(
  client: KubeClient,
  cluster: ApiObject | undefined,
  namespace: KubeObject | undefined,
): Promise<Extension[]> {
  if (!cluster?.spec?.topology || annotation(cluster, `${RUNTIME}/ok-to-delete`) !== undefined) return [];
  return (await extensionsOf(client)).filter(
    (extension) => hasHook(extension) && selects(extension.spec?.namespaceSelector ?? {}, namespace?.metadata.labels),
  );
}

/** Narrowed, so that it is not asked about the external cluster's own Clusters. */
export function extensionManifest(extension: Extension, namespace: string): Manifest {
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": namespace } };
  return withoutAssigned({ ...extension, spec: { ...extension.spec, namespaceSelector } });
}

/** Its status is not copied, so its handlers show that the external cluster's controllers have reached it. */
export function awaitDiscovery(external: KubeClient, hooks: readonly Extension[], steps: Steps): Promise<void> {
  return waitFor(steps, async () => {
    const known = hooks.length > 0 ? await extensionsOf(external) : [];
    for (const hook of hooks) {
      const there = known.find(({ metadata }) => metadata.name === hook.metadata.name);
      if (hasHook(there)) continue;
      const cause = there?.status?.conditions?.find(({ type }) => type === "Discovered")?.message;
      return `the external cluster has not found the ${HOOK} hook of ${describe(hook)}${cause ? ` (${cause})` : ""}`;
    }
    return undefined;
  });
}
