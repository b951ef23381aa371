import * as z from "zod";
import type { ResourceType } from "../kube/objects.js";
import { PLATFORMS, siteFields } from "../platforms/registry.js";
import { cel, conditionsSchema, type Definition, GROUP, observedGenerationSchema, VERSION } from "./definition.js";
import { specSchema } from "./deprovision-spec.js";

export const SITE_FIELDS = [...new Set(PLATFORMS.flatMap(siteFields).map(([field]) => field))];

export const pinSchema = z.object({
  platform: z.string(),
  infraID: z.string().optional(),
  clusterName: z.string().optional(),
  clusterID: z.string().optional(),
  ...Object.fromEntries(SITE_FIELDS.map((field) => [field, z.string().optional()])),
  account: z.string().describe("The account or project, once resources are seen in it.").optional(),
  digest: z.string().describe("Covers the whole target: also its owner tags, domain and endpoints."),
});

const entry = z.object({ kind: z.string(), id: z.string(), name: z.string().optional() });
const countsByKind = z.array(
  z.object({
    kind: z.string(),
    count: z.int(),
    category: z.string().describe("data, machines, network, identity, dns or other.").optional(),
    sample: z.array(
      z.object({
        id: z.string(),
        name: z.string().optional(),
        evidence: z.string(),
        sizeBytes: z.int().optional(),
        pvc: z.string().describe("The claim that it was made for, as namespace/name.").optional(),
      }),
    ),
  }),
);

/** What an attempt has found, within bounds. */
export const findingsSchema = z.object({
  progress: z.object({ total: z.int(), deleted: z.int(), remaining: z.int() }).optional(),
  plan: countsByKind.describe("What the last attempt set out to delete, or would.").optional(),
  kept: countsByKind.describe("What is left on purpose.").optional(),
  blockers: z
    .array(entry.extend({ reason: z.string(), blockedBy: z.array(entry) }))
    .describe("The first of the resources that cannot go, and why.")
    .optional(),
  related: z
    .array(entry.extend({ reason: z.string() }))
    .describe(
      "The first of what is left as not provably the cluster's, though it points at it or likely belongs to it.",
    )
    .optional(),
  relatedCount: z.int().describe("How many related resources there are in all.").optional(),
  unchecked: z
    .array(z.object({ kind: z.string(), reason: z.string() }))
    .describe("The kinds that were not listed.")
    .optional(),
  warnings: z.array(z.string()).optional(),
});

export const storedSchema = z.object({
  name: z.string().describe("A ConfigMap in this namespace."),
  parts: z.int().describe("How many ConfigMaps it takes. Each has the label teardown.dev/document with that name."),
});

const statusSchema = z.object({
  completed: z.boolean().describe("True once the cluster is verified gone. It is final.").optional(),
  phase: z.enum(["Pending", "Planned", "Running", "Blocked", "Completed"]).optional(),
  observedGeneration: observedGenerationSchema,
  target: pinSchema.describe("What the spec resolved to at the first plan or run. No other is accepted.").optional(),
  startedAt: z.iso.datetime().describe("When the first attempt began to delete.").optional(),
  planID: z.string().describe("With manual approval: the plan that spec.approvedPlan must name.").optional(),
  planRef: storedSchema.describe("The whole of that plan, under the key plan.json.").optional(),
  recordRef: storedSchema.describe("All that the attempts have deleted, under the key record.json.").optional(),
  rejectedInputs: z
    .string()
    .describe("The versions of the Secrets whose password was rejected. Nothing is tried until one changes.")
    .optional(),
  ...findingsSchema.shape,
  awaiting: z
    .array(entry.extend({ reason: z.string(), since: z.iso.datetime() }))
    .describe("The resources whose deletion has been waited for longest, why, and since when.")
    .optional(),
  conditions: conditionsSchema.optional(),
});

export type Pin = z.infer<typeof pinSchema>;
export type Stored = z.infer<typeof storedSchema>;
export type Findings = z.infer<typeof findingsSchema>;
export type Status = z.infer<typeof statusSchema>;

export const clusterDeprovisionSchema = z
  .object({ spec: specSchema, status: statusSchema.prefault({ observedGeneration: -1 }) })
  .describe("A request to remove everything that one cluster owns in a cloud.")
  .meta(
    cel({
      rule:
        "!has(oldSelf.status) || !has(oldSelf.status.phase) || oldSelf.status.phase != 'Running' || " +
        "(has(self.spec.runner) ? has(oldSelf.spec.runner) && self.spec.runner == oldSelf.spec.runner : !has(oldSelf.spec.runner))",
      message: "spec.runner cannot change during an attempt; set spec.suspend first",
    }),
  );

export const clusterDeprovisionDefinition: Definition = {
  kind: "ClusterDeprovision",
  plural: "clusterdeprovisions",
  shortNames: ["tcd"],
  scope: "Namespaced",
  schema: clusterDeprovisionSchema,
  columns: [
    { name: "InfraID", type: "string", jsonPath: ".status.target.infraID" },
    { name: "Platform", type: "string", jsonPath: ".status.target.platform" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    { name: "Deleted", type: "integer", jsonPath: ".status.progress.deleted" },
    { name: "Remaining", type: "integer", jsonPath: ".status.progress.remaining" },
    { name: "Reason", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
    { name: "Account", type: "string", jsonPath: ".status.target.account", priority: 1 },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
};

export const CLUSTER_DEPROVISIONS: ResourceType = {
  apiVersion: `${GROUP}/${VERSION}`,
  kind: clusterDeprovisionDefinition.kind,
  plural: clusterDeprovisionDefinition.plural,
  namespaced: true,
};
