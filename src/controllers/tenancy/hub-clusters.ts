/** The clusters that Hive or Cluster API on this hub still names. No sweep takes one for a leak. */
import { CloudError, clauseOf, Failure } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { findType } from "../../kube/discovery.js";
import type { KubeObject } from "../../kube/objects.js";
import { RANDOM_END } from "../../platforms/shared/names.js";

/** The installer makes an infraID of this much of a cluster's name, and a random ending. */
const STEM_LENGTH = 21;

interface Deployment extends KubeObject {
  spec?: { clusterName?: string; clusterMetadata?: { infraID?: string; clusterID?: string } };
}

interface Cluster extends KubeObject {
  spec?: { infrastructureRef?: { name?: string }; controlPlaneRef?: { name?: string } };
}

/** Why a cluster with this ID is in use, if it is. It names no other tenant's object. */
export type HubClusters = (infraID: string) => string | undefined;

const stemOf = (name: string): string =>
  name
    .replace(/[^a-z0-9]+/gi, "-")
    .slice(0, STEM_LENGTH)
    .replace(/-+$/, "")
    .toLowerCase();

async function* objectsOf<T extends KubeObject>(client: KubeClient, group: string, kind: string): AsyncGenerator<T> {
  const type = await findType(client, group, kind);
  if (type) for await (const { items } of client.pages<T>(type, { pageSize: 100 })) yield* items;
}

/** Throws a `Failure` if the hub does not answer, since any cluster may then be in use. */
export async function hubClusters(client: KubeClient): Promise<HubClusters> {
  const [deployed, installing, managed] = [
    new Set<string | undefined>(),
    new Set<string>(),
    new Set<string | undefined>(),
  ];
  try {
    for await (const { spec } of objectsOf<Deployment>(client, "hive.openshift.io", "ClusterDeployment")) {
      const { infraID, clusterID } = spec?.clusterMetadata ?? {};
      deployed.add(infraID).add(clusterID);
      if (!infraID && spec?.clusterName) installing.add(stemOf(spec.clusterName));
    }
    for await (const { metadata, spec } of objectsOf<Cluster>(client, "cluster.x-k8s.io", "Cluster")) {
      // Providers tag with the name of the Cluster or of a part, and some put the namespace first.
      for (const name of [metadata.name, spec?.infrastructureRef?.name, spec?.controlPlaneRef?.name]) {
        if (name) managed.add(name).add(`${metadata.namespace}-${name}`).add(`${metadata.namespace}_${name}`);
      }
    }
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    throw new Failure(
      "Incomplete",
      `This hub's clusters cannot be listed, so none can be taken for a leak: ${clauseOf(error)}.`,
    );
  }
  return (infraID) => {
    if (deployed.has(infraID)) return "a ClusterDeployment on this hub names it";
    if (installing.has(infraID.replace(RANDOM_END, "").toLowerCase()))
      return "a ClusterDeployment on this hub may be installing it";
    return managed.has(infraID) ? "a Cluster API Cluster on this hub names it" : undefined;
  };
}
