/** What a move must know of particular providers: above all, what they need but do not bring. */
import type { V1ClusterRole } from "@kubernetes/client-node";
import type { KubeClient } from "../../../kube/client.js";
import { CRDS, groupOf } from "../../../kube/objects.js";
import { CLUSTERCTL } from "../../../platforms/clusterapi/objects.js";
import { isCrd, type Manifest } from "./components.js";
import type { Harvest } from "./harvest.js";
import { CERT_MANAGER_GROUP, refusal } from "./objects.js";
import { isInstalled } from "./ownership.js";

export const ORC_GROUP = "openstack.k-orc.cloud";
/** The kinds of identity that a reference gives as its `type`. */
export const IDENTITY_KINDS = new Map([["ClusterIdentity", "OpenStackClusterIdentity"]]);

/** As clusterctl labels it, and as its own manifests and chart do. */
const CERT_MANAGER_LABELS = { [`${CLUSTERCTL}/core`]: "cert-manager", "app.kubernetes.io/instance": "cert-manager" };

interface Dependency {
  readonly name: string;
  readonly crd: string;
  isNeededBy(manifest: Manifest): boolean;
  seeds(harvest: Harvest): Promise<Manifest[]>;
}

export const CERT_MANAGER: Dependency = {
  name: "cert-manager",
  crd: `certificates.${CERT_MANAGER_GROUP}`,
  isNeededBy: (one) =>
    groupOf(one) === CERT_MANAGER_GROUP || `${CERT_MANAGER_GROUP}/inject-ca-from` in { ...one.metadata.annotations },
  seeds: (harvest) => harvest.labelled(...Object.entries(CERT_MANAGER_LABELS).map((label) => label.join("="))),
};

/** The OpenStack provider watches ORC's Images, and does not start without them. ORC's CRDs have no labels. */
export const ORC: Dependency = {
  name: "ORC, the OpenStack Resource Controller",
  crd: `images.${ORC_GROUP}`,
  isNeededBy: (one) =>
    [(one as V1ClusterRole).rules ?? []].flat().some((rule) => rule?.apiGroups?.includes?.(ORC_GROUP)),
  seeds: async (harvest) => [
    ...(await harvest.definitionsOf(ORC_GROUP)),
    ...(await harvest.labelled("app.kubernetes.io/name=orc")),
  ],
};

export function isCertManager({ metadata }: Manifest): boolean {
  return Object.entries(CERT_MANAGER_LABELS).some(([key, value]) => metadata.labels?.[key] === value);
}

/** Its manifests, if one of `users` needs it and the external cluster has none of its own: as given, or else the source's. */
export async function supply(
  dependency: Dependency,
  users: readonly Manifest[],
  { given, harvest, external }: { given: readonly Manifest[]; harvest: Harvest; external?: KubeClient },
): Promise<readonly Manifest[]> {
  const defines = (one: Manifest): boolean => isCrd(one) && one.metadata.name === dependency.crd;
  if (!users.some((one) => dependency.isNeededBy(one))) return [];
  const there = await external?.find(CRDS, { name: dependency.crd }, { metadataOnly: true });
  if (there && !isInstalled(there)) return [];
  if (given.some(defines)) return given;
  const found = await harvest.withNeeds(await dependency.seeds(harvest));
  if (there || found.some(defines)) return found;
  throw refusal(
    `The providers need ${dependency.name}, which the external cluster lacks and the source has under no known label`,
    "Install it there, or add its manifests with --provider-components.",
  );
}
