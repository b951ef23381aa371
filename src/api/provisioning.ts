import * as z from "zod";
import type { KubeObject, ResourceType } from "../kube/objects.js";
import { METAL3_NAMESPACE } from "../platforms/kubernetes/metal3.js";
import { SELECTABLE_KINDS } from "../platforms/kubernetes/selection.js";
import { cel, conditionsSchema, type Definition, GROUP, observedGenerationSchema, VERSION } from "./definition.js";

const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const DNS_NAME = `${DNS_LABEL}(\\.${DNS_LABEL})*`;
const LABEL_WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?";

const whole = (pattern: string, max: number): z.ZodString =>
  z
    .string()
    .max(max)
    .regex(new RegExp(`^${pattern}$`));
const labelValue = whole(`(${LABEL_WORD})?`, 63);

const expression = z
  .object({
    key: whole(`(${DNS_NAME}/)?${LABEL_WORD}`, 317),
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
    values: z.array(labelValue).max(64).optional(),
  })
  .meta(
    cel({
      rule: "(has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])",
      message: "In and NotIn need values; Exists and DoesNotExist take none",
    }),
  );

const selector = z
  .object({
    matchLabels: z.record(z.string(), labelValue).optional(),
    matchExpressions: z.array(expression).max(32).optional(),
  })
  .describe("Selects Secrets, Deployments, Services and DaemonSets by label.")
  .meta(
    cel({
      rule:
        "(has(self.matchLabels) && size(self.matchLabels) > 0) || " +
        "(has(self.matchExpressions) && self.matchExpressions.exists(e, e.operator in ['In', 'Exists']))",
      message: "the selector must not be empty or only exclude, since it would match unrelated objects",
    }),
  );

const specSchema = z
  .object({
    targetNamespace: whole(DNS_LABEL, 63).describe("The namespace of the objects."),
    preset: z.enum(["metal3"]).describe("metal3: all that cluster-baremetal-operator creates.").optional(),
    resources: z
      .array(z.object({ kind: z.enum(SELECTABLE_KINDS), name: whole(DNS_NAME, 253) }))
      .max(500)
      .describe("Objects by exact name.")
      .optional(),
    selector: selector.optional(),
  })
  .meta(
    cel({
      rule: `!has(self.preset) || self.targetNamespace == '${METAL3_NAMESPACE}'`,
      message: `the metal3 preset is valid only with targetNamespace ${METAL3_NAMESPACE}, since it names pull-secret`,
    }),
  );

const named = z.object({ kind: z.string(), name: z.string() });
const explained = named.extend({ reason: z.string() });

const statusSchema = z.object({
  observedGeneration: observedGenerationSchema,
  total: z.int().describe("How many objects are to be removed, blocked ones included.").optional(),
  preview: z.array(named).describe("The first of the objects that are to be removed.").optional(),
  blockers: z.array(explained).describe("The first of those that cannot go now, and why.").optional(),
  kept: z.array(explained).describe("The first of the objects that match, but stay on purpose.").optional(),
  missing: z.array(named).describe("The entries of spec.resources that do not exist.").optional(),
  conditions: conditionsSchema.optional(),
});

export type ProvisioningStatus = z.infer<typeof statusSchema>;

export const provisioningDefinition: Definition = {
  kind: "Provisioning",
  plural: "provisionings",
  shortNames: ["tprov"],
  scope: "Cluster",
  schema: z
    .object({ spec: specSchema, status: statusSchema.prefault({ observedGeneration: -1 }) })
    .describe("A set of objects in one namespace. Deleting this resource deletes them."),
  columns: [
    { name: "Target", type: "string", jsonPath: ".spec.targetNamespace" },
    { name: "Objects", type: "integer", jsonPath: ".status.total" },
    { name: "Reason", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
    { name: "Message", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1 },
  ],
};

export const PROVISIONINGS: ResourceType = {
  apiVersion: `${GROUP}/${VERSION}`,
  kind: provisioningDefinition.kind,
  plural: provisioningDefinition.plural,
  namespaced: false,
};

export interface Provisioning extends KubeObject {
  spec: z.infer<typeof specSchema>;
  status?: ProvisioningStatus;
}
