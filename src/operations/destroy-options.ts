/** Apart from `destroy`, whose published types must not need zod. */
import * as z from "zod";
import type { DestroyOptions } from "./destroy.js";

export const DESTROY_OPTIONS = {
  dryRun: z.boolean(),
  timeoutMs: z.number(),
  keep: z.array(z.string()),
  skipKinds: z.array(z.string()),
  liftProtection: z.boolean(),
  deleteBackups: z.boolean(),
  expectAccount: z.string(),
  approve: z.function(),
  beforeRediscovery: z.function(),
  beforeWrite: z.function(),
  onEvent: z.function(),
  signal: z.unknown(),
  clock: z.unknown(),
  access: z.unknown(),
} satisfies Record<keyof DestroyOptions, unknown>;
