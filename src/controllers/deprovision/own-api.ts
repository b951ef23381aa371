/** The ClusterDeprovisions of teardown.dev. */
import { CLUSTER_DEPROVISIONS, type Status } from "../../api/clusterdeprovision.js";
import type { Spec } from "../../api/deprovision-spec.js";
import { messageOf } from "../../engine/errors.js";
import { Cache } from "../../kube/cache.js";
import type { KubeObject } from "../../kube/objects.js";
import type { ControllerContext } from "../controller.js";
import { DELETED, type Deprovision, ifSame, type Source, unchanged } from "./request.js";
import { type Standing, standingOf } from "./standing.js";

interface ClusterDeprovision extends KubeObject {
  spec: Spec;
  status: Status;
  /** The cache has this in place of most of the status. */
  standing?: Standing;
}

export function ownApi({ leadership, log, health }: ControllerContext, onChange: (key: string) => void): Source {
  const { client, signal } = leadership;
  const cache = new Cache<ClusterDeprovision>(client, CLUSTER_DEPROVISIONS, {
    onChange,
    onError: (error) => log.warn(`Cannot watch ClusterDeprovisions: ${messageOf(error)}`),
    pageSize: 50,
    trim(object) {
      const { metadata, spec, status } = object;
      const { completed, phase, observedGeneration } = status;
      return {
        ...object,
        metadata: { ...metadata, annotations: undefined },
        status: { completed, phase, observedGeneration },
        standing: standingOf({ object, spec, status }),
      };
    },
  });
  health.add(cache);

  const requestOf = (object: ClusterDeprovision | undefined): Deprovision | undefined =>
    object && !object.metadata.deletionTimestamp
      ? {
          object,
          revision: String(object.metadata.generation),
          spec: object.spec,
          status: object.status,
          async reread() {
            return ifSame(this, requestOf(await client.find(CLUSTER_DEPROVISIONS, object.metadata)));
          },
          async save(status) {
            const patch = [...unchanged(object), { op: "add", path: "/status", value: status }];
            await client.patchStatus(CLUSTER_DEPROVISIONS, object.metadata, patch);
          },
        }
      : undefined;

  return {
    get: (key) => requestOf(cache.get(key)) ?? DELETED,
    standings: () => cache.values().flatMap(({ standing }) => standing ?? []),
    synced: cache.synced,
    run: () => cache.run(signal),
  };
}
