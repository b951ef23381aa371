/** Lines as a terminal shows them: in its width, and in colour. Anywhere else they stay as they are. */
import type { WriteStream } from "node:tty";
import stringWidth from "string-width";
import { printable } from "../../engine/printable.js";
import { SUCCESSES } from "../../engine/report.js";

const [BOLD, RED, GREEN, YELLOW, DIM] = ["1", "1;31", "1;32", "1;33", "2"];
/** Stands for a space inside an ID while a line is broken. `printable` has left none in the text. */
const GLUE = "\uffff";

/** Text from a cloud never begins a line, so it cannot choose a colour. */
const STYLES: readonly (readonly [part: RegExp, style: string])[] = [
  [new RegExp(`^(${SUCCESSES.join("|")}):`), GREEN],
  [/^(Error|InvalidInput|Incomplete|AuthenticationFailed|Refused|Cancelled):/, RED],
  [/^(Blocked|Left|Failed|Denied|Not in the approved plan).*:$/, RED],
  [/^(Data|Warnings|Not checked|Related).*:$/, YELLOW],
  [/^\S.*:$|^INFRA ID.*/, BOLD],
  [/^ {2}Evidence:/, DIM],
  [/(?<=^\S+Z )error/, RED],
  [/(?<=^\S+Z )warn/, YELLOW],
];

/** Breaks at spaces, under the line's last column if there is room. A longer word is left to the terminal, which keeps it one. */
function wrap(line: string, columns: number): string[] {
  if (stringWidth(line) <= columns) return [line];
  const [indent = ""] = /^ */.exec(line) ?? [];
  const lastColumn = stringWidth(/^.*\S {2,}/.exec(line)?.[0] ?? "");
  const hang = lastColumn > 0 && lastColumn <= columns / 2 ? lastColumn : indent.length + 2;
  const [first = "", ...words] = line.split(/(?<=\S)(?= )/);
  const rows = [first];
  for (const word of words) {
    const row = rows.pop() ?? "";
    const bare = word.trimStart();
    const room = Math.max(Math.min(hang, indent.length + 2), Math.min(hang, columns - stringWidth(bare)));
    rows.push(...(stringWidth(row + word) <= columns ? [row + word] : [row, " ".repeat(room) + bare]));
  }
  return rows;
}

/** Printable lines, each with its newline. `ids` are never broken, even if they hold spaces. */
export function render(lines: readonly string[], stream: WriteStream, ids: readonly string[] = []): string {
  const { NO_COLOR, TERM } = process.env;
  const spaced = ids.filter((id) => id.includes(" ")).map(printable);
  const shown = (line: string): string => {
    const glued = spaced.reduce((text, id) => text.replaceAll(id, () => id.replaceAll(" ", GLUE)), line);
    const text = wrap(glued, stream.columns || 80)
      .join("\n")
      .replaceAll(GLUE, " ");
    const [part, style] = (!NO_COLOR && TERM !== "dumb" && STYLES.find(([pattern]) => pattern.test(text))) || [];
    return part ? text.replace(part, `\x1b[${style}m$&\x1b[0m`) : text;
  };
  return lines.map((line) => `${stream.isTTY ? shown(printable(line)) : printable(line)}\n`).join("");
}
