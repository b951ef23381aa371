/** The terminal's side of one run: signals, the log, progress and questions. */

import { createInterface } from "node:readline";
import type { Logger } from "pino";
import { cancelled, Failure } from "../engine/errors.js";
import type { Plan, RunEvent } from "../engine/events.js";
import { remember } from "../engine/lists.js";
import type { RunOptions } from "../engine/run.js";
import type { RuntimeOptions } from "../engine/runtime.js";
import type { SweepOptions } from "../operations/options.js";
import { exit } from "./exit.js";
import type { OutputFlags } from "./flags.js";
import { logEvent, plainLogger } from "./output/log.js";
import { Activity, Footer } from "./output/progress.js";
import { idsIn, planLines } from "./output/result.js";
import { render } from "./output/terminal.js";

const REDRAW_MS = 200;
const HEARTBEAT_MS = 15_000;

export class Session {
  readonly log: Logger;
  /** Pass these to the operation. */
  readonly options: Pick<RuntimeOptions, "timeoutMs"> & Required<Pick<RuntimeOptions, "signal" | "onEvent">>;
  /** The exit code of a cancelled run. */
  cancelledCode = 130;
  /** What the latest discovery found. */
  plan?: Plan;
  /** What the cluster is called, if the command knows before the run. */
  cluster?: string;
  /** Whether the plan and the result show every resource. */
  readonly full: boolean;
  /** Gets each line of the log too. */
  copy?: (level: string, message: string) => void;
  /** Whether a person reads the log, and wants each cause once. */
  private readonly terse: boolean;
  private place = "";
  /** The causes that the log has given for a failed deletion. */
  private readonly causes = new Set<string>();
  /** The ID that the line being logged is about. */
  private mentioned: string[] = [];
  private asking = false;
  private readonly activity = new Activity();
  private readonly footer = new Footer();
  private readonly ticker: NodeJS.Timeout;

  constructor({ logLevel, timeout }: OutputFlags, log?: Logger) {
    this.full = logLevel === "debug";
    this.terse = !log && !this.full;
    this.log =
      log ??
      plainLogger(logLevel, (line, level, message) => {
        this.copy?.(level, message);
        this.footer.writeAbove(render([line], process.stderr, this.mentioned));
      });
    this.options = { signal: this.cancelOnSignals(), timeoutMs: timeout, onEvent: (event) => this.see(event) };
    const live = process.stderr.isTTY && process.env.TERM !== "dumb" && this.log.isLevelEnabled("info");
    const tick = (): void => {
      if (this.asking) return;
      if (live) this.footer.show(this.activity.picture(process.stderr.rows || 24));
      else this.log.info(this.activity.sentence());
    };
    this.ticker = setInterval(tick, live ? REDRAW_MS : HEARTBEAT_MS);
  }

  /** The cluster and where it is, once the run has connected. */
  get subject(): string | undefined {
    return this.cluster && this.place ? `${this.cluster} in ${this.place}` : undefined;
  }

  /** Refuses the run unless somebody is there to ask. */
  requireTerminal(): void {
    if (process.stdin.isTTY && process.stderr.isTTY) return;
    throw new Failure(
      "Refused",
      "There is no terminal to ask for confirmation, so nothing was changed. --dry-run shows the plan, and --yes carries it out.",
    );
  }

  /** Shows `lines`, and resolves to whether the answer to `question` is yes. */
  async ask(lines: readonly string[], question: string): Promise<boolean> {
    this.requireTerminal();
    this.asking = true;
    const text = render([...lines, `${question} [y/N]`], process.stderr, this.plan && idsIn(this.plan));
    this.footer.show([], `${text.trimEnd()} `);
    // The terminal stays in its own line mode, so that Ctrl-C is still a signal.
    const answers = createInterface({ input: process.stdin, terminal: false, signal: this.options.signal });
    try {
      for await (const answer of answers) return /^y(es)?$/i.test(answer.trim());
      process.stderr.write("\n");
      return false;
    } finally {
      answers.close();
      this.asking = false;
    }
  }

  /** The `approve` option that shows the plan and asks whether to destroy `what`. With no terminal it refuses at once. */
  confirmation(what: string): RunOptions["approve"] {
    this.requireTerminal();
    return async (plan) => {
      if (plan.planned.length === 0 && plan.remaining.length === 0 && plan.unchecked.length === 0) return undefined;
      const freed = plan.remaining.length > 0 ? `, and up to ${plan.remaining.length} more if they come free` : "";
      const question = `Destroy ${what} in ${this.place}? ${plan.planned.length} to delete${freed}, with no way back.`;
      return this.consent([...planLines(plan, this.full), ""], question);
    };
  }

  /** `ask`, as an `approve` option answers. */
  async consent(lines: readonly string[], question: string): Promise<string | undefined> {
    return (await this.ask(lines, question)) ? undefined : "The answer was not yes, so nothing was changed.";
  }

  /** `options`, for runs that go side by side. Their progress is added up, and each line of the log names its cluster. */
  optionsForMany(): Pick<SweepOptions, "signal" | "timeoutMs" | "onEvent"> {
    const logs = new Map<string, Logger>();
    const onEvent: SweepOptions["onEvent"] = (event, cluster) => {
      if (cluster === undefined) return this.see(event);
      this.activity.see(event, cluster);
      if (event.type !== "connected")
        logEvent(
          remember(logs, cluster, () => this.log.child({}, { msgPrefix: `${cluster}: ` })),
          event,
        );
    };
    return { ...this.options, onEvent };
  }

  close(): void {
    clearInterval(this.ticker);
    this.footer.show([]);
  }

  private see(event: RunEvent): void {
    if (event.type === "connected") this.place = event.place;
    if (event.type === "discovered") this.plan = event.plan;
    this.activity.see(event);
    this.mentioned = "resource" in event ? [event.resource.id] : [];
    if (event.type === "connected" && this.cluster)
      return this.log.info(`Looking in ${event.place} for ${this.cluster}`);
    if (event.type === "failed" && this.causes.has(event.reason) && this.terse) return;
    if (event.type === "failed") this.causes.add(event.reason);
    logEvent(this.log, event);
  }

  /**
   * The first signal cancels the run, which still reports. A second one ends the process, unless it is SIGHUP,
   * which a closing terminal and its shell each send.
   */
  private cancelOnSignals(): AbortSignal {
    const controller = new AbortController();
    for (const [name, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
      process.on(name, () => {
        if (controller.signal.aborted) return name === "SIGHUP" ? undefined : exit(code);
        this.cancelledCode = code;
        controller.abort(cancelled());
      });
    }
    return controller.signal;
  }
}
