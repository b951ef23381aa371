import * as z from "zod";
import type { KubeObject, ResourceType } from "../kube/objects.js";
import { cel, conditionsSchema, type Definition, GROUP, observedGenerationSchema, VERSION } from "./definition.js";
import { ageSchema, exactlyOnePlatform, optionsSchema, siteBlocks, sparingSchema } from "./deprovision-spec.js";

const place = z
  .object({
    ...siteBlocks,
    regions: z.array(z.string().min(1).max(63)).max(64).describe("More regions of the same account.").optional(),
    allRegions: z.boolean().describe("Every region of the account.").optional(),
    expectAccount: optionsSchema.shape.expectAccount,
  })
  .meta(cel(exactlyOnePlatform));

const { needsMark: _, ...sparing } = sparingSchema.shape;

const specSchema = z.object({
  schedule: z.string().min(1).max(253).describe("Five fields as in cron, or a word such as @daily."),
  timeZone: z.string().min(1).max(64).default("UTC").describe("Of the schedule, such as Europe/Berlin."),
  suspend: z.boolean().default(false).describe("Starts no sweep. Requests that exist go on."),
  dryRun: z.boolean().default(true).describe("Only says in the status what it would do."),
  places: z.array(place).min(1).max(64).describe("Each is one platform's block, with its Secret."),
  match: z.array(z.string().min(1).max(253)).min(1).max(64).describe("Globs, one of which an infraID must match."),
  ...sparing,
  grace: ageSchema.describe("Tags a cluster at one sweep, and destroys it at one that is this much later.").optional(),
  maxClusters: z.int().min(1).default(10).describe("Refuses a sweep that would take more."),
  historyLimit: z.int().min(0).default(100).describe("How many completed requests stay, with their summaries."),
  ...optionsSchema.pick({ keep: true, skipKinds: true, liftProtection: true, runner: true, approval: true }).shape,
});

export const SWEEP_DECISIONS = ["planned", "requested", "marked", "spared", "failed"] as const;

const cluster = z.object({
  infraID: z.string(),
  account: z.string().optional(),
  region: z.string().optional(),
  decision: z.enum(SWEEP_DECISIONS),
  reason: z.string(),
  request: z.string().describe("The name of its ClusterDeprovision.").optional(),
});

const statusSchema = z.object({
  observedGeneration: observedGenerationSchema,
  lastSweepTime: z.iso.datetime().describe("When the last sweep began.").optional(),
  nextSweepTime: z.iso.datetime().optional(),
  found: z.int().describe("How many clusters matched at the last sweep.").optional(),
  spared: z.int().describe("How many of those it spared.").optional(),
  active: z.int().describe("Its requests that have not completed.").optional(),
  removed: z.int().describe("Its requests that have completed, in all.").optional(),
  pruned: z.int().describe("How many of those the history no longer has.").optional(),
  clusters: z.array(cluster).describe("The first 100 of the last sweep, with the spared last.").optional(),
  unchecked: z.array(z.string()).describe("What the last sweep could not list.").optional(),
  warnings: z.array(z.string()).optional(),
  rejectedInputs: z
    .array(z.string())
    .describe("The versions of the Secrets whose password was rejected. Their places wait until one changes.")
    .optional(),
  conditions: conditionsSchema.optional(),
});

export type SweepStatus = z.infer<typeof statusSchema>;
export type SweepSpec = z.infer<typeof specSchema>;

export interface Sweep extends KubeObject {
  spec: SweepSpec;
  status: SweepStatus;
}

export const sweepDefinition: Definition = {
  kind: "Sweep",
  plural: "sweeps",
  shortNames: ["tsweep"],
  scope: "Namespaced",
  schema: z
    .object({ spec: specSchema, status: statusSchema.prefault({ observedGeneration: -1 }) })
    .describe("Looks for leaked clusters on a schedule, and creates a ClusterDeprovision for each."),
  columns: [
    { name: "Schedule", type: "string", jsonPath: ".spec.schedule" },
    { name: "DryRun", type: "boolean", jsonPath: ".spec.dryRun" },
    { name: "Found", type: "integer", jsonPath: ".status.found" },
    { name: "Spared", type: "integer", jsonPath: ".status.spared" },
    { name: "Active", type: "integer", jsonPath: ".status.active" },
    { name: "Removed", type: "integer", jsonPath: ".status.removed" },
    { name: "Next", type: "string", jsonPath: ".status.nextSweepTime" },
    { name: "Reason", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
};

export const SWEEPS: ResourceType = {
  apiVersion: `${GROUP}/${VERSION}`,
  kind: sweepDefinition.kind,
  plural: sweepDefinition.plural,
  namespaced: true,
};
