import { createHash } from "node:crypto";
import type { KubeClient } from "./client.js";
import { hasStatus } from "./errors.js";
import { EVENTS, type KubeObject, timestamp } from "./objects.js";

const LONGEST_MESSAGE = 1000;
/** How many different events are remembered for counting repeats. */
const REMEMBERED = 1000;

export type EventType = "Normal" | "Warning";

/** What an event is about. */
export type Subject = Pick<KubeObject, "apiVersion" | "kind"> & {
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly uid?: string };
};

/** Writes Events. A repeat raises the count of the first, rather than making another. */
export class EventRecorder {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly client: KubeClient,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** The event goes to the subject's namespace, or to `default` if it has none. Never rejects. */
  async record(subject: Subject, type: EventType, reason: string, text: string): Promise<void> {
    const { apiVersion, kind, metadata } = subject;
    const message = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}...` : text;
    const involvedObject = { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid };
    const hash = createHash("sha256")
      .update(JSON.stringify([involvedObject, type, reason, message]))
      .digest("hex");
    const stem = metadata.name.slice(0, 200).replace(/[.-]+$/, "");
    const where = { namespace: metadata.namespace ?? "default", name: `${stem}.${hash.slice(0, 16)}` };
    const count = (this.counts.get(hash) ?? 0) + 1;
    if (this.counts.size >= REMEMBERED) this.counts.clear();
    this.counts.set(hash, count);
    const lastTimestamp = timestamp();
    const source = { component: "teardown" };
    const event = { metadata: where, involvedObject, type, reason, message, source, count, lastTimestamp };
    try {
      await this.client.create(EVENTS, { ...event, firstTimestamp: lastTimestamp }).catch((error: unknown) => {
        if (!hasStatus(error, 409)) throw error;
        return this.client.patch(EVENTS, where, { count: Math.max(count, 2), lastTimestamp });
      });
    } catch (error) {
      this.onError(error);
    }
  }
}
