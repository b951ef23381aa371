/** Tells the status, the events, the log and the metrics how one attempt is getting on. */

import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import type { Findings, Status } from "../../api/clusterdeprovision.js";
import type { Lingerer, RunEvent } from "../../engine/events.js";
import { keyOf, type Ref } from "../../engine/model.js";
import { counted } from "../../engine/report.js";
import { timestamp } from "../../kube/objects.js";
import { ownedIn } from "./attempt.js";
import { awaitingLine, awaitingOf } from "./awaiting.js";
import { deletedSoFar, findingsOf, progressOf } from "./findings.js";
import { platformLabel } from "./metrics.js";
import type { Deprovision } from "./request.js";
import type { Shared } from "./shared.js";
import { plain, type StatusWriter } from "./status.js";

/** A wait of this length is an event too, which is all that Hive's status leaves room for. */
const LONG_WAIT_MS = 120_000;

export class Reporter {
  /** What the last discovery found, less what has been deleted since. */
  left?: Map<string, Ref>;
  /** By the earlier attempts. It is final once this one has begun to delete. */
  deletedBefore: number;
  /**
   * A retry that sets out to do what failed last time will likely end as that did. What it finds is held back here,
   * and the status stands, until something goes or is newly waited for.
   */
  private heldBack?: Findings;
  private message?: string;
  private lingering?: () => Lingerer[];
  private readonly before: Status;
  private deleting = false;
  private shown?: string;
  private toldOfWait = false;

  constructor(
    private readonly request: Deprovision,
    private readonly writer: StatusWriter,
    private readonly shared: Shared,
    readonly log: Logger,
  ) {
    this.before = writer.status;
    this.deletedBefore = writer.status.progress?.deleted ?? 0;
  }

  see(event: RunEvent): void {
    const { shared, writer } = this;
    shared.logEvent(this.log, event);
    shared.metrics.see(platformLabel(this.request.spec), event);
    this.deleting ||= event.type === "deleting";
    if (event.type === "deleted") {
      this.left?.delete(keyOf(event.resource));
      if (this.heldBack) this.speakUp();
      this.note({ progress: progressOf(event.progress, this.deletedBefore) });
    } else if (event.type === "discovered") {
      const { plan, round, progress } = event;
      const { plan: counts, warnings: _, ...found } = findingsOf(plan, []);
      this.lingering = event.lingering;
      this.left = new Map([...plan.remaining, ...plan.planned].map((entry) => [keyOf(entry), entry]));
      if (!this.deleting && !this.request.spec.dryRun)
        this.deletedBefore = deletedSoFar(this.before, found, progress.remaining);
      if (round === 1) {
        const { status } = writer;
        const same = isDeepStrictEqual(plain({ plan: counts }), plain({ plan: status.plan }));
        if (status.phase === "Blocked" && same) this.heldBack = {};
        this.note({ plan: counts });
      }
      writer.authenticated();
      if (ownedIn(plan).length > 0) writer.pinAccount(plan.account);
      this.note({ ...found, progress: progressOf(progress, this.deletedBefore) });
    }
  }

  /** Resolves once the status has all that must be stored before the first deletion. */
  async announce(count: number): Promise<void> {
    const { writer } = this;
    this.message = count > 0 ? `Deleting ${counted(count, "resource")}.` : undefined;
    if (this.message) writer.note({ startedAt: writer.status.startedAt ?? timestamp() });
    if (!this.heldBack) this.speakUp();
    await writer.save();
  }

  /** Brings what is awaited up to date. Call it every few seconds, and once more when the attempt has `ended`. */
  tick(ended = false): void {
    const { writer } = this;
    const lingering = this.lingering?.();
    // The last attempt's waits stand until this one has got to its own.
    if (!lingering || !(lingering.length > 0 || this.deleting || ended)) return;
    // It holds on to the whole run.
    if (ended) this.lingering = undefined;
    const before = writer.status.awaiting ?? [];
    const awaiting = awaitingOf(lingering, before);
    const line = awaitingLine(awaiting);
    const known = new Set(before.map(keyOf));
    if (this.heldBack && !ended && awaiting.some((one) => !known.has(keyOf(one)))) this.speakUp();
    if (line && !this.heldBack && !this.toldOfWait && lingering.some(({ ms }) => ms >= LONG_WAIT_MS)) {
      this.toldOfWait = true;
      void this.shared.events.record(this.request.object, "Normal", "Waiting", line);
    }
    if (this.heldBack && awaiting.map(keyOf).join() === before.map(keyOf).join()) return;
    const message = [this.message, line].filter(Boolean).join(" ");
    const shown = JSON.stringify([awaiting, message, writer.status.phase]);
    if (shown === this.shown) return;
    this.shown = shown;
    writer.note({ awaiting: line ? awaiting : undefined });
    if (message && writer.status.phase === "Running") writer.enter("Running", "Deleting", message);
    writer.saveSoon();
  }

  private speakUp(): void {
    const { writer, message, heldBack = {} } = this;
    this.heldBack = undefined;
    writer.note(heldBack);
    if (!message) return;
    writer.enter("Running", "Deleting", message);
    void this.shared.events.record(this.request.object, "Normal", "Deleting", message);
  }

  private note(findings: Findings): void {
    if (this.heldBack) Object.assign(this.heldBack, findings);
    else this.writer.note(findings);
    this.writer.saveSoon();
  }
}
