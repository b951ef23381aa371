/** The status of one revision of a request: its conditions, and writes that are few and in order. */
import { isDeepStrictEqual } from "node:util";
import type { Findings, Status } from "../../api/clusterdeprovision.js";
import { backoff, sleep, systemClock } from "../../engine/clock.js";
import { isClass } from "../../engine/errors.js";
import { type Condition, setConditions, type Verdict } from "../../kube/conditions.js";
import { type Result, succeeded } from "./attempt.js";
import type { Deprovision } from "./request.js";

/** The least time between two writes that only report progress. */
const PROGRESS_INTERVAL_MS = 2000;
const NO_FAILURE = { reason: "AsExpected", message: "No attempt at this spec has failed since the last success." };

/** What differs between two tellings of one failure: the request's ID, the time, and which address answered. */
const PASSING_DETAIL =
  /\b(req-|[Rr]equest[ -]?[Ii][Dd]\W{0,3})[\w-]{16,}|\btx[\da-f]{21}-[\da-f]{10}|\b\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d:?[\d.]+|(?<=\bE[A-Z]{4,20} )[\da-f.:]+/g;

type Phase = NonNullable<Status["phase"]>;

export class StatusWriter {
  status: Status;
  private saved: unknown;
  private saving: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private dueAt = 0;

  constructor(
    private readonly request: Deprovision,
    private readonly signal: AbortSignal,
  ) {
    const { status, object } = request;
    this.saved = plain(status);
    this.status = { ...status, observedGeneration: object.metadata.generation ?? -1 };
    if (status.completed)
      this.judge((status.conditions ?? []).map((one) => ({ ...one, status: one.status === "True" })));
    else if (!status.phase || status.observedGeneration !== object.metadata.generation) this.forgetFailures();
  }

  enter(phase: Phase, reason: string, message: string): void {
    const completed = phase === "Completed";
    const available = completed || phase === "Planned";
    this.status = { ...this.status, phase, completed };
    if (available || reason === "Suspended") this.status.awaiting = undefined;
    const progressing = phase === "Running" || reason === "Queued";
    const holds = { Available: available, Ready: available, Progressing: progressing, Completed: completed };
    this.judge(Object.entries(holds).map(([type, status]) => ({ type, status, reason, message })));
  }

  /** Since when the request has been failing, in milliseconds. */
  get failingMs(): number {
    return this.failure ? Date.now() - Date.parse(this.failure.lastTransitionTime) : 0;
  }

  /** Whether the status says already that an attempt has failed so. */
  repeats({ outcome, message }: Result): boolean {
    return this.failure?.reason === outcome && gist(this.failure.message) === gist(message);
  }

  get failure(): Condition | undefined {
    return this.status.conditions?.find(({ type, status }) => type === "DeprovisionFailed" && status === "True");
  }

  note(
    findings: Findings &
      Pick<Status, "target" | "startedAt" | "awaiting" | "planID" | "planRef" | "recordRef" | "rejectedInputs">,
  ): void {
    this.status = { ...this.status, ...findings };
  }

  /** Call it once something of the cluster has been seen in `account`. */
  pinAccount(account: string | undefined): void {
    const { target } = this.status;
    if (target && account !== undefined) this.note({ target: { ...target, account: target.account ?? account } });
  }

  authenticated(): void {
    const message = "The cloud accepted the credentials.";
    this.judge([{ type: "AuthenticationFailure", status: false, reason: "AuthenticationSucceeded", message }]);
  }

  end(result: Result): void {
    const { outcome: reason, message: text, account, deletions: _, ...findings } = result;
    const repeated = this.repeats(result) ? this.failure : undefined;
    const message = repeated?.message ?? text;
    // The blockers of a repeated failure tell of its passing details too.
    const before = this.status;
    this.note(findings);
    if (repeated && isDeepStrictEqual(gist(this.status), gist(before))) this.status = before;
    this.pinAccount(account);
    const failed = !succeeded(result);
    const phase = failed ? "Blocked" : this.request.spec.dryRun || reason === "Planned" ? "Planned" : "Completed";
    this.enter(phase, reason, message);
    this.judge(["Degraded", "DeprovisionFailed"].map((type) => ({ type, status: failed, reason, message })));
    if (phase === "Completed")
      this.judge([{ type: "DeprovisionFailed", status: false, reason: "DeprovisionCompleted", message }]);
    if (reason === "AuthenticationFailed")
      this.judge([{ type: "AuthenticationFailure", status: true, reason, message }]);
    else if (!failed) this.authenticated();
  }

  /** Writes soon. A write that fails is made up for by the next. */
  saveSoon(extraMs = 0): void {
    const dueAt = systemClock.now() + PROGRESS_INTERVAL_MS + extraMs;
    if (this.timer && this.dueAt <= dueAt) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => void this.save().catch(() => {}), PROGRESS_INTERVAL_MS + extraMs);
  }

  /** Resolves once the server has the present status. It waits for a server that is away. */
  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const done = this.saving.then(() => this.write());
    this.saving = done.catch(() => {});
    return done;
  }

  private write(): Promise<void> {
    return persistently(async () => {
      const status = plain(this.status);
      if (isDeepStrictEqual(status, this.saved)) return;
      await this.request.save(status);
      this.saved = status;
    }, this.signal);
  }

  private forgetFailures(): void {
    const unchecked = { reason: "NotChecked", message: "The credentials have not been tried yet." };
    this.status.phase = undefined;
    this.judge([
      { type: "Degraded", status: false, ...NO_FAILURE },
      { type: "DeprovisionFailed", status: false, ...NO_FAILURE },
      { type: "AuthenticationFailure", status: false, ...unchecked },
    ]);
  }

  judge(verdicts: readonly Verdict[]): void {
    const { conditions, observedGeneration } = this.status;
    this.status = { ...this.status, conditions: setConditions(conditions, verdicts, observedGeneration) };
  }
}

/** Does `work` again for as long as the server is away. */
export async function persistently(work: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  for (let failures = 1; ; failures++) {
    signal.throwIfAborted();
    try {
      await work();
      return;
    } catch (error) {
      if (!isClass(error, "transient", "throttled")) throw error;
      await sleep(systemClock, backoff(systemClock, failures, 250, 5000), signal);
    }
  }
}

function gist(value: string | Status): unknown {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === "string" ? part.replace(PASSING_DETAIL, "") : part,
  );
}

/** As the server would give it back: without undefined fields. */
export function plain<T extends object>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}
