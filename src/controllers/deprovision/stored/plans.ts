/** The plans that manual requests wait on. Each is the file that `--out` would write. */
import type { Stored } from "../../../api/clusterdeprovision.js";
import { clauseOf, Failure, orElse } from "../../../engine/errors.js";
import type { KubeClient } from "../../../kube/client.js";
import type { KubeObject } from "../../../kube/objects.js";
import { parsePlan, planText, type SavedPlan } from "../../../operations/plan/format.js";
import { Shelf } from "./shelf.js";

export const PLAN_KEY = "plan.json";
const PART_BYTES = 768 * 1024;

export interface StoredPlan {
  readonly plan: SavedPlan;
  readonly ref: Stored;
}

const shelfOf = (client: KubeClient, request: KubeObject, id: string): Shelf =>
  new Shelf(client, request, id, PLAN_KEY, true);

/** Throws `Failure("InvalidInput")` unless the parts make up the plan with this ID. */
export function joinPlan(parts: readonly string[], id: string): SavedPlan {
  const plan = parsePlan(Buffer.from(parts.join("")), `The stored plan ${id}`);
  if (plan.id !== id) throw new Failure("InvalidInput", `The stored plan ${id} was replaced with ${plan.id}.`);
  return plan;
}

/** Undefined if it is missing or damaged, since it can be made again. */
export async function loadPlan(client: KubeClient, request: KubeObject, id = ""): Promise<StoredPlan | undefined> {
  if (!/^plan-[\da-f]{20}$/.test(id)) return undefined;
  const shelf = shelfOf(client, request, id);
  const parts = await shelf.read();
  try {
    return { plan: joinPlan(parts, id), ref: { name: shelf.name, parts: parts.length } };
  } catch {
    return undefined;
  }
}

export async function storePlan(client: KubeClient, request: KubeObject, plan: SavedPlan): Promise<StoredPlan> {
  const shelf = shelfOf(client, request, plan.id);
  const parts: string[][] = [];
  let room = 0;
  for (const line of planText(plan).split(/(?<=\n)/)) {
    if ((room -= Buffer.byteLength(line)) < 0) {
      parts.push([]);
      room = PART_BYTES - Buffer.byteLength(line);
    }
    parts.at(-1)?.push(line);
  }
  for (const [index, lines] of parts.entries()) {
    await orElse(shelf.write(index, lines.join("")), (error) => {
      throw new Failure("Incomplete", `The plan cannot be stored for review: ${clauseOf(error)}. Nothing was changed.`);
    });
  }
  return { plan, ref: { name: shelf.name, parts: parts.length } };
}
