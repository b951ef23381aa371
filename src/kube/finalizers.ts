import type { KubeClient } from "./client.js";
import type { KubeObject, ResourceType } from "./objects.js";

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

/** Adds or removes one finalizer. It fails with 409 if `object` is stale, so nobody else's is ever lost. */
export async function setFinalizer<T extends KubeObject>(
  client: KubeClient,
  type: ResourceType,
  object: T,
  finalizer: string,
  present: boolean,
): Promise<T> {
  if (hasFinalizer(object, finalizer) === present) return object;
  const { finalizers: all = [], resourceVersion } = object.metadata;
  const finalizers = present ? [...all, finalizer] : all.filter((name) => name !== finalizer);
  return client.patch<T>(type, object.metadata, { metadata: { finalizers, resourceVersion } });
}
