import { setFlagsFromString } from "node:v8";

/**
 * V8 would let the heap grow to four times what is in use, and keep 32 MB or more for new objects. That suits a busy
 * server, while a command mostly waits for a cloud. The library leaves the choice to its program.
 */
export function keepHeapSmall(slackPercent = 25): void {
  setFlagsFromString(`--heap-growing-percent=${slackPercent} --semi-space-growth-factor=1`);
}
