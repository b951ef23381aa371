import { setFlagsFromString } from "node:v8";

/**
 * For the commands that hold a whole fleet. V8 would let the heap grow to four times what is in use, and keep 32 MB or
 * more for new objects.
 */
export function keepHeapSmall(slackPercent = 50): void {
  setFlagsFromString(`--heap-growing-percent=${slackPercent} --semi-space-growth-factor=1`);
}
