/** What a run is waiting for: redrawn in place on a terminal, and as an occasional line anywhere else. */

import { formatDuration } from "../../engine/duration.js";
import type { Progress, RunEvent } from "../../engine/events.js";
import { keyOf } from "../../engine/model.js";
import { printable } from "../../engine/printable.js";
import { describe, type Entry } from "../../engine/report.js";

const BAR_WIDTH = 24;
const MOST_SHOWN = 6;

interface Wait {
  readonly resource: Entry;
  readonly since: number;
  status?: string;
}

/** The state of a run, as its events tell it. */
export class Activity {
  private readonly began = performance.now();
  /** The longest wait first. */
  private readonly waits = new Map<string, Wait>();
  /** Of each run, where several go side by side. */
  private readonly progress = new Map<string, Progress>();
  private phase = "connecting";

  see(event: RunEvent, run = ""): void {
    if ("progress" in event) this.progress.set(run, event.progress);
    if (event.type === "discovering") this.phase = event.round === 1 ? "looking" : "verifying";
    if (event.type === "settling") this.phase = "waiting for the listings to catch up";
    if (event.type === "discovered") this.phase = "deleting";
    if (!("resource" in event)) return;
    const key = keyOf(event.resource);
    if (event.type === "deleted" || event.type === "failed") return void this.waits.delete(key);
    const wait = this.waits.get(key) ?? { resource: event.resource, since: performance.now() };
    if (event.type !== "deleting") wait.status = event.type === "waiting" ? event.status : event.reason;
    this.waits.set(key, wait);
  }

  /** A bar, then the longest waits. */
  picture(height: number): string[] {
    const sum = (field: keyof Progress): number =>
      [...this.progress.values()].reduce((all, one) => all + one[field], 0);
    const [total, deleted] = [sum("total"), sum("deleted")];
    const filled = total === 0 ? 0 : Math.min(BAR_WIDTH, Math.floor((BAR_WIDTH * deleted) / total));
    const bar = total === 0 ? "" : `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] ${deleted}/${total}  `;
    const shown = this.longestWaits(Math.min(MOST_SHOWN, height - 3));
    const more = this.waits.size - shown.length;
    return [
      `${bar}${formatDuration(performance.now() - this.began)}  ${this.phase}`,
      ...shown.map(({ age, what }) => `${age.padStart(7)}  ${what}`),
      ...(more > 0 ? [`         and ${more} more`] : []),
    ];
  }

  sentence(): string {
    const [longest] = this.longestWaits(1);
    if (!longest) return `Still ${this.phase} after ${formatDuration(performance.now() - this.began)}`;
    const more = this.waits.size > 1 ? `, and for ${this.waits.size - 1} more` : "";
    return `Waiting ${longest.age} for ${longest.what}${more}`;
  }

  private longestWaits(most: number): { age: string; what: string }[] {
    return [...this.waits.values()].slice(0, Math.max(0, most)).map(({ resource, since, status }) => ({
      age: formatDuration(performance.now() - since),
      what: `${describe(resource)}${status ? `: ${status}` : ""}`,
    }));
  }
}

/** Half an ID could pass for a whole one, so a line ends with its last whole word. */
const fit = (line: string, columns: number): string =>
  line.length <= columns ? line : line.slice(0, columns + 1).replace(/ *\S*$/, "");

/** Lines at the foot of stderr that are redrawn in place, while others scroll above them. */
export class Footer {
  private lines: readonly string[] = [];

  show(lines: readonly string[], above = ""): void {
    const erase = this.lines.length === 0 ? "" : `\x1b[${this.lines.length}F\x1b[J`;
    // With wrapping off, each line takes one row whatever the width of its characters.
    const foot = lines.map((line) => `\x1b[?7l${fit(printable(line), process.stderr.columns || 80)}\x1b[?7h\n`);
    this.lines = lines;
    process.stderr.write(erase + above + foot.join(""));
  }

  writeAbove(text: string): void {
    this.show(this.lines, text);
  }
}
