/** What resources consume of what a cloud bills for. Kinds state it; the engine only adds it up. */
import { partition } from "./lists.js";
import type { Amount, Kind, Resource } from "./model.js";

/** "4 of m6i.xlarge", "510 GiB of gp3" */
export interface Usage extends Amount {
  readonly kind: string;
}

export interface Cost {
  readonly currency: string | null;
  /** Of what has a price. Null if there is usage, and none of it has one. */
  readonly hourly: number | null;
  readonly monthly: number | null;
  /** These are in neither sum. */
  readonly unpriced: readonly (Usage & { readonly reason: string })[];
}

export const usageKey = ({ kind, type, unit }: Omit<Usage, "quantity">): string => `${kind} ${type ?? ""} ${unit}`;

export function usageOf({ kind, resource }: { readonly kind: Kind; readonly resource: Resource }): Usage[] {
  return resource.usage ? [{ kind: kind.name, ...resource.usage }] : [];
}

/** One for each kind, type and unit. */
export function sumUsage(all: Iterable<Usage>): Usage[] {
  return partition(all, usageKey)
    .map((same) => {
      const { kind, type, unit } = same[0];
      const quantity = Number(same.reduce((sum, one) => sum + one.quantity, 0).toFixed(6));
      return { kind, ...(type && { type }), quantity, unit };
    })
    .sort((a, b) => usageKey(a).localeCompare(usageKey(b)));
}
