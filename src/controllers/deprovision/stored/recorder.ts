/** Keeps a request's summary stored. The log is the record proper, so a summary that is refused stops nothing. */
import { CloudError, clauseOf } from "../../../engine/errors.js";
import type { RunEvent } from "../../../engine/events.js";
import type { KubeClient } from "../../../kube/client.js";
import { type Result, succeeded } from "../attempt.js";
import type { Deprovision } from "../request.js";
import { persistently, type StatusWriter } from "../status.js";
import { Summary } from "./summary.js";

const SAVE_INTERVAL_MS = 10_000;

export class Recorder {
  private summary?: Summary;
  private fault?: string;
  private saving = Promise.resolve();
  private savedAt = Infinity;

  constructor(
    private readonly client: KubeClient,
    private readonly request: Deprovision,
    private readonly writer: StatusWriter,
    private readonly signal: AbortSignal,
  ) {}

  async open(): Promise<void> {
    await this.patiently(async () => (this.summary ??= await Summary.open(this.client, this.request)));
  }

  see(event: RunEvent): void {
    if (event.type === "discovered") this.summary?.see(event.plan);
    if (event.type === "deleted") this.summary?.deleted(event.resource);
    if (performance.now() - this.savedAt > SAVE_INTERVAL_MS) void this.save().catch(() => {});
  }

  /** It waits for a server that is away. */
  save(): Promise<void> {
    const { summary, writer } = this;
    this.savedAt = performance.now();
    const done = this.saving.then(async () => {
      if (!summary) return;
      await this.patiently(() => summary.save(writer.status.target));
      if (summary.ref) writer.note({ recordRef: summary.ref });
    });
    this.saving = done.catch(() => {});
    return done;
  }

  /** Takes in what a Job has done. One that left no word has still verified its success. */
  async afterJob(result: Result): Promise<void> {
    await this.open();
    if (result.deletions) this.summary?.deletedByJob(result.deletions);
    this.savedAt = performance.now();
    const kept = ({ kept = [] }: Pick<Result, "kept">): number => kept.reduce((sum, { count }) => sum + count, 0);
    const { status } = this.writer;
    if (succeeded(result) && kept(result) <= kept(status))
      this.summary?.settle(result.unchecked ?? status.unchecked ?? []);
  }

  /** Stores what is left to store. Resolves to the result, with a warning if the summary is not whole. */
  async close(result: Result): Promise<Result> {
    if (this.savedAt !== Infinity || this.summary?.ref) await this.save();
    if (!this.fault) return result;
    const warning = `The summary of what was deleted is not stored, so only the log has it: ${this.fault}.`;
    return { ...result, warnings: [...(result.warnings ?? []), warning] };
  }

  private async patiently(work: () => Promise<unknown>): Promise<void> {
    try {
      await persistently(work, this.signal);
      this.fault = undefined;
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      this.fault = clauseOf(error);
    }
  }
}
