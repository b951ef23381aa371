/** A cluster whose machines the user has made has a category, a policy and volumes, but no VM with its tag. */
import type { Listed } from "../../../engine/discovery.js";
import { VM } from "../context.js";
import type { Entity } from "../listings/inventory.js";

export interface Witness {
  /** A VM that is not the cluster's by any evidence, yet has its volume or its name. */
  readonly untagged?: Entity;
}

/** Throws if what a survey found may be such a cluster, and alive. It would pass for the remains of a dead one. */
export function refuseUntagged(found: readonly Listed[]): void {
  if (found.some(({ kind }) => kind.name === VM)) return;
  const vm = found.map(({ resource }) => (resource.data as Witness | undefined)?.untagged).find(Boolean);
  if (vm) throw new Error(`it has no tagged VM, but may be running on untagged ones such as ${vm.name}`);
}
