/**
 * What a request has deleted, over all its attempts. A resource is stored before an attempt sets out to delete it, so
 * that one which is cut off loses nothing: the next sees what has gone. Resources keep their places, and so their parts.
 */
import * as z from "zod";
import type { Stored } from "../../../api/clusterdeprovision.js";
import { CloudError } from "../../../engine/errors.js";
import type { Plan } from "../../../engine/events.js";
import { keyOf, type Ref } from "../../../engine/model.js";
import type { Entry, Unchecked } from "../../../engine/report.js";
import { parseIfValid } from "../../../input/parse.js";
import type { KubeClient } from "../../../kube/client.js";
import { type KubeObject, timestamp } from "../../../kube/objects.js";
import { linedJson } from "../../../operations/plan/format.js";
import { clip } from "../findings.js";
import type { RequestSpec } from "../target.js";
import { Shelf } from "./shelf.js";

export const SUMMARY_KEY = "record.json";
const VERSION = 1;
const PER_PART = 1000;

const ref = z.object({ kind: z.string(), id: z.string() });
const partSchema = z.object({
  version: z.literal(VERSION),
  /** How many more a Job has deleted than its result had room to name. */
  unnamed: z.int().optional(),
  resources: z.array(
    z.looseObject({ ...ref.shape, state: z.enum(["planned", "deleted", "gone", "kept"]), time: z.string() }),
  ),
});
type Item = z.infer<typeof partSchema>["resources"][number];

/** What a Job has deleted, in the little room that its result has. */
export const deletionsSchema = z.object({
  /** The first and the last place in the summary of each row of them. */
  rows: z.array(z.tuple([z.int(), z.int()])),
  /** Those that the summary lacks. */
  others: z.array(ref),
  unnamed: z.int(),
});
export type Deletions = z.infer<typeof deletionsSchema>;

/** The Job's side: `deleted`, told by its places in these parts of the summary. */
export function deletionsIn(parts: readonly string[], deleted: readonly Ref[]): Deletions {
  const left = new Map(deleted.map(({ kind, id }) => [keyOf({ kind, id }), { kind, id }]));
  const rows: Deletions["rows"] = [];
  for (const [part, text] of parts.entries()) {
    for (const [offset, item] of (parseIfValid(partSchema, text)?.resources ?? []).entries()) {
      if (!left.delete(keyOf(item))) continue;
      const [place, last] = [part * PER_PART + offset, rows.at(-1)];
      if (last?.[1] === place - 1) last[1] = place;
      else rows.push([place, place]);
    }
  }
  return { rows, others: [...left.values()], unnamed: 0 };
}

interface Request {
  readonly object: KubeObject;
  readonly spec: RequestSpec;
}

export class Summary {
  private readonly items: Item[] = [];
  private readonly places = new Map<string, number>();
  private readonly changed = new Set<number>();
  private unnamed = 0;
  private storedParts = 0;

  private constructor(
    private readonly shelf: Shelf,
    private readonly request: Request,
  ) {}

  /** Hive deletes a request as soon as it has completed, so that one's summary is not tied to it. */
  static async open(client: KubeClient, request: Request): Promise<Summary> {
    const shelf = new Shelf(client, request.object, "record", SUMMARY_KEY, !request.spec.ofHive);
    const summary = new Summary(shelf, request);
    for (const text of await shelf.read()) {
      const part = parseIfValid(partSchema, text);
      if (!part) throw new CloudError("fatal", `the ConfigMap ${shelf.name} or a later part was edited`);
      for (const item of part.resources) summary.places.set(keyOf(item), summary.items.push(item) - 1);
      summary.unnamed += part.unnamed ?? 0;
      summary.storedParts++;
    }
    return summary;
  }

  get ref(): Stored | undefined {
    return this.storedParts > 0 ? { name: this.shelf.name, parts: this.storedParts } : undefined;
  }

  /** Takes in a discovery: what it no longer finds has gone, and what it would delete is planned. */
  see({ planned, kept, remaining, unchecked }: Plan): void {
    for (const entry of planned) if (this.stateOf(entry) !== "deleted") this.put(entry, "planned");
    for (const entry of kept) if (this.stateOf(entry) === "planned") this.put(entry, "kept");
    this.settle(unchecked, new Set([...planned, ...remaining].map(keyOf)));
  }

  deleted(entry: Ref & Partial<Entry>): void {
    this.put(entry, "deleted");
  }

  deletedByJob({ rows, others, unnamed }: Deletions): void {
    for (const [first, last] of rows) for (const item of this.items.slice(first, last + 1)) this.deleted(item);
    for (const other of others) this.deleted(other);
    this.unnamed += unnamed;
    if (unnamed > 0) this.changed.add(0);
  }

  /** Whatever is still planned has gone, unless it is `present` or its kind was not listed. */
  settle(unchecked: readonly Unchecked[], present = new Set<string>()): void {
    for (const item of this.items) {
      const unknown = present.has(keyOf(item)) || unchecked.some(({ kind }) => kind === item.kind);
      if (item.state === "planned" && !unknown) this.put(item, "gone");
    }
  }

  /** Writes the parts that have changed. `target` is the request's pin. */
  async save(target: object | undefined): Promise<void> {
    const { apiVersion, metadata } = this.request.object;
    const request = { apiVersion, namespace: metadata.namespace, name: metadata.name, uid: metadata.uid };
    for (const part of [...this.changed].sort((a, b) => a - b)) {
      const resources = this.items.slice(part * PER_PART, (part + 1) * PER_PART);
      const unnamed = (part === 0 && this.unnamed) || undefined;
      const text = linedJson({ version: VERSION, request, target, unnamed, resources });
      this.changed.delete(part);
      await this.shelf.write(part, text).catch((error: unknown) => {
        this.changed.add(part);
        throw error;
      });
      this.storedParts = Math.max(this.storedParts, part + 1);
    }
  }

  private stateOf(resource: Ref): Item["state"] | undefined {
    return this.items[this.places.get(keyOf(resource)) ?? -1]?.state;
  }

  private put(entry: Ref & Partial<Entry>, state: Item["state"]): void {
    if (this.stateOf(entry) === state) return;
    const { kind, id, name, evidence, category, sizeBytes, pvc } = entry;
    const place = this.places.get(keyOf(entry)) ?? this.items.length;
    const facts = {
      kind,
      id,
      name: name && clip(name, 128),
      evidence: evidence && clip(evidence, 200),
      category,
      sizeBytes,
      pvc,
    };
    this.items[place] = {
      ...(this.items[place] ?? facts),
      planID: this.request.spec.approvedPlan,
      state,
      time: timestamp(),
    };
    this.places.set(keyOf(entry), place);
    this.changed.add(Math.floor(place / PER_PART));
  }
}
