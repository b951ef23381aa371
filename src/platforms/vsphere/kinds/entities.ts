/** What VMs, templates and folders have in common. */
import type { Resource } from "../../../engine/model.js";
import type { Context } from "../context.js";
import type { Entity } from "../listings/inventory.js";
import { claimOf, type Estate } from "../ownership/index.js";

export type Described = Resource<Entity> & { readonly data: Entity };

export const isOurs = ({ claims }: Resource): boolean => claims.some(({ by }) => by === "us");

/** `lookAlike` is why one stays that has the cluster's name and no owner. */
export function describeEntity(context: Context, estate: Estate, entity: Entity, lookAlike: string): Described {
  const { id, name } = entity;
  const { cluster, scope } = context;
  const claims = estate.ownersOf(entity).map((owner) => claimOf(context, owner));
  const inScope = scope === "cluster" || name === `${cluster}-bootstrap`;
  const named = inScope && claims.length === 0 && cluster !== undefined && estate.fitOf(name) === cluster;
  const resource = { id, name, claims, ...estate.tagsOf(entity), data: entity };
  if (!inScope && isOurs(resource)) return { ...resource, claims: [], keep: "part of the running cluster" };
  return named ? { ...resource, related: { reason: lookAlike } } : resource;
}

export function destroyEntity(entity: Entity): Promise<void> {
  return entity.vCenter.tasks.run({ method: "Destroy_Task", on: entity, changes: entity.id });
}
