/** The record of one run, as lines for auditors. docs/change-control.md describes them. */
import { randomUUID } from "node:crypto";
import manifest from "../../../package.json" with { type: "json" };
import { clauseOf } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import type { Journal, Write, WriteResult } from "../../engine/journal.js";
import type { Entry, Report } from "../../engine/report.js";

const VERSION = 1;

export interface Line extends Readonly<Record<string, unknown>> {
  readonly type: "start" | "plan" | "write" | "result" | "deleted" | "outcome";
}

export interface Sink {
  /** Returns once the line is stored, and throws if it is not. */
  append(line: Line): void;
  /** A run that sends no write leaves no line. */
  readonly writesOnly?: boolean;
  close?(): void;
}

export interface Heading {
  readonly command: string;
  readonly target: object;
  /** Only plain values are shown. */
  readonly options: object;
  /** What binds the run: a saved plan, the answer of `approve`, or nothing. */
  readonly approval: "plan" | "answer" | "none";
  planID?(plan: Plan, place: string): string;
}

type Where = Parameters<Journal["connected"]>[0];

export class RunRecord implements Journal {
  private readonly run = randomUUID();
  private where?: Where;
  private planID?: string;
  private started = false;
  private ended = false;
  private writes = 0;
  /** The writes that have no result yet. */
  private readonly open = new Set<number>();

  constructor(
    private readonly sink: Sink,
    private readonly heading: Heading,
  ) {}

  connected({ account, caller, place }: Where): void {
    this.where ??= { account, caller, place };
  }

  planned(plan: Plan): void {
    const before = this.planID;
    this.planID = this.heading.planID?.(plan, this.where?.place ?? "");
    if (this.started && this.planID !== before) this.add({ type: "plan", planID: this.planID });
  }

  sending(write: Write): (result: WriteResult) => void {
    const seq = ++this.writes;
    this.add({ type: "write", seq, ...write });
    this.open.add(seq);
    return (result) => {
      if (this.open.delete(seq)) this.add({ type: "result", seq, ...result });
    };
  }

  deleted(resource: Entry): void {
    this.add({ type: "deleted", resource });
  }

  /** For a write that passes no run's gate. It is not made unless its line is stored. */
  async around<T>(write: Write, work: () => Promise<T>): Promise<T> {
    const tell = this.sending(write);
    const result = await work().catch((error: unknown) => {
      tell({ result: "fatal", error: clauseOf(error) });
      throw error;
    });
    tell({ result: "ok" });
    return result;
  }

  /** Never throws. The outcome is about the cloud, so a record that lacks its end is a warning. */
  end(report: Report): Report {
    const { outcome, message, deleted, kept, remaining, unchecked } = report;
    try {
      for (const seq of this.open) this.add({ type: "result", seq, result: "unknown" });
      if (this.started || !this.sink.writesOnly)
        this.add({ type: "outcome", outcome, message, deleted: deleted.length, kept, remaining, unchecked });
      return report;
    } catch (error) {
      return { ...report, warnings: [...report.warnings, `${clauseOf(error)}, so it lacks the outcome.`] };
    } finally {
      this.ended = true;
      this.sink.close?.();
    }
  }

  /** The first line waits for the second, since only by then are the caller and the plan known. */
  private add({ type, ...fields }: Line): void {
    if (this.ended) return;
    const stamp = { time: new Date().toISOString(), run: this.run };
    if (!this.started) this.sink.append({ type: "start", ...stamp, ...this.start() });
    this.started = true;
    this.sink.append({ type, ...stamp, ...fields });
  }

  private start(): object {
    const { command, target, approval } = this.heading;
    const isPlain = ([, value]: [string, unknown]): boolean =>
      Array.isArray(value) || ["string", "number", "boolean"].includes(typeof value);
    const { reason, ...options } = Object.fromEntries(Object.entries(this.heading.options).filter(isPlain));
    const { planID } = this;
    return {
      version: VERSION,
      teardown: manifest.version,
      command,
      ...this.where,
      target,
      options,
      approval,
      planID,
      reason,
    };
  }
}
