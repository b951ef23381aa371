/** What a move put in the external cluster, and may therefore change. */
import type { KubeClient } from "../../../kube/client.js";
import { type KubeObject, objectKey } from "../../../kube/objects.js";
import { annotation } from "../../../platforms/clusterapi/marks.js";
import type { ClusterName } from "../../../platforms/clusterapi/objects.js";
import { clusterType } from "../../../platforms/clusterapi/types.js";

/** A digest of what was written, so that an edit by hand lasts until the input changes. */
export const INSTALLED = "teardown.dev/installed";
/** The UID of the source's Cluster. */
const INSTALLED_FOR = "teardown.dev/installed-for";

export const isInstalled = (object: KubeObject): boolean => annotation(object, INSTALLED) !== undefined;

export class Ownership {
  private constructor(
    readonly clusterUID: string,
    private readonly servesOthers: boolean,
  ) {}

  static async of(external: KubeClient | undefined, name: ClusterName, clusterUID: string): Promise<Ownership> {
    const type = external && (await clusterType(external));
    const clusters = type ? await external.list(type, { metadataOnly: true }) : [];
    return new Ownership(
      clusterUID,
      clusters.some(({ metadata }) => objectKey(metadata) !== objectKey(name)),
    );
  }

  marks(digest: string): Record<string, string> {
    return { [INSTALLED]: digest, [INSTALLED_FOR]: this.clusterUID };
  }

  /** Another Cluster's deletion may rest on what its move installed, and with other credentials would find nothing. */
  mayUpdate(object: KubeObject): boolean {
    return isInstalled(object) && (!this.servesOthers || annotation(object, INSTALLED_FOR) === this.clusterUID);
  }
}
