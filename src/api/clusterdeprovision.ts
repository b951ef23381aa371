import * as z from "zod";
import type { ResourceType } from "../kube/objects.js";
import {
  cel,
  conditionsSchema,
  type Definition,
  GROUP,
  observedGenerationSchema,
  type Rule,
  VERSION,
} from "./definition.js";

/** Every string has a bound, without which the API server finds the CEL rules too costly. */
const text = (description: string, max = 253): z.ZodOptional<z.ZodString> =>
  z.string().max(max).describe(description).optional();

// Hive writes a reference with an empty name where there is none.
const OBJECT_NAME = /^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$/;
const reference = z.object({
  name: z.string().max(253).regex(OBJECT_NAME).default("").describe("In this namespace. Empty means none."),
});
const metadataReference = reference.extend({ key: text("The key that holds the file. Default metadata.json.") });

function immutable(...fields: string[]): Rule[] {
  return fields.map((field) => ({
    rule: `has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field})`,
    message: `${field} identifies the cluster and is immutable; create a new ClusterDeprovision instead`,
  }));
}

const aws = z
  .object({
    region: text("Optional with metadata."),
    credentialsSecretRef: reference
      .describe("A Secret with aws_access_key_id and aws_secret_access_key, or with aws_config.")
      .optional(),
    credentialsAssumeRole: z
      .object({ roleARN: z.string().min(1).max(2048), externalID: z.string().max(1224).optional() })
      .describe("A role that the operator's own identity assumes. It applies when no Secret is named.")
      .optional(),
    hostedZoneRole: text("The role through which a private zone in another account is reached.", 2048),
  })
  .meta(cel(...immutable("region", "hostedZoneRole")));

const openstack = z
  .object({
    cloud: text("The entry in clouds.yaml. Optional with metadata."),
    credentialsSecretRef: reference.describe("A Secret with clouds.yaml, and optionally secure.yaml.").optional(),
    certificatesSecretRef: reference.describe("A Secret whose keys hold the CA certificates to trust.").optional(),
  })
  .meta(cel(...immutable("cloud")));

const libvirt = z
  .object({
    uri: text("The connection URI. Optional with metadata.", 2048),
    credentialsSecretRef: reference.describe("A Secret with the keys or certificates of the connection.").optional(),
  })
  .meta(cel(...immutable("uri")));

const platform = z
  .object({ aws: aws.optional(), openstack: openstack.optional(), libvirt: libvirt.optional() })
  .describe("Exactly one.")
  .meta(
    cel(
      {
        rule: "[has(self.aws), has(self.openstack), has(self.libvirt)].exists_one(given, given)",
        message: "set exactly one of aws, openstack and libvirt",
      },
      {
        rule: "has(self.aws) == has(oldSelf.aws) && has(self.openstack) == has(oldSelf.openstack)",
        message: "the platform identifies the cluster and is immutable; create a new ClusterDeprovision instead",
      },
    ),
  );

const list = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string().min(1).max(1024)).max(256).describe(description).optional();

/** What may change after creation. A change restarts the attempt. */
export const optionsSchema = z.object({
  dryRun: z.boolean().default(false).describe("Only writes the plan to the status."),
  suspend: z.boolean().default(false).describe("Cancels the run, and holds it."),
  keep: list("What to leave, with what it uses. Each is a kind, an ID or tag:K[=V]."),
  ownerTags: list("More identifiers, each K=V[,K=V]. All the pairs of one must match."),
  skipKinds: list("Kinds that are not listed, and do not stand in the way of success."),
  liftProtection: z.boolean().describe("Turns off termination or deletion protection on owned resources.").optional(),
  deleteBackups: z.boolean().describe("Deletes what a backup tool has made or restored.").optional(),
  expectAccount: z
    .string()
    .min(1)
    .max(253)
    .describe("Refuses credentials of any other AWS account or OpenStack project.")
    .optional(),
  timeout: z
    .string()
    .max(32)
    .regex(/^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$/)
    .meta(cel({ rule: "duration(self) >= duration('1s')", message: "must be a duration of at least 1s, such as 90m" }))
    .default("1h")
    .describe("The deadline of one attempt."),
  runner: z.enum(["InProcess", "Job"]).describe("Where attempts run. Default: the operator's --runner.").optional(),
});

const names = (ref: string): string => `(has(self.${ref}) && size(self.${ref}.name) > 0)`;
const HAS_METADATA = `${names("metadataConfigMapRef")} || ${names("metadataJSONSecretRef")}`;

function neededWithoutMetadata(name: string, field: string): Rule {
  const path = `platform.${name}.${field}`;
  return {
    rule: `!has(self.platform.${name}) || (has(self.${path}) && size(self.${path}) > 0) || ${HAS_METADATA}`,
    message: `${path} is required unless metadata is named`,
  };
}

export const specSchema = z
  .object({
    infraID: text("The identifier in the cluster's tags and names. Optional with metadata."),
    clusterID: text("The cluster's UUID."),
    clusterName: text("With baseDomain, it gives the cluster's DNS domain."),
    baseDomain: text("The domain above the cluster's own."),
    metadataConfigMapRef: metadataReference.describe("A ConfigMap with the installer's metadata.json.").optional(),
    metadataJSONSecretRef: metadataReference.describe("A Secret with the installer's metadata.json.").optional(),
    platform,
    ...optionsSchema.shape,
  })
  .meta(
    cel(
      {
        rule: `(has(self.infraID) && size(self.infraID) > 0) || ${HAS_METADATA}`,
        message: "name the cluster with infraID, metadataConfigMapRef or metadataJSONSecretRef",
      },
      {
        rule: `!(${names("metadataConfigMapRef")} && ${names("metadataJSONSecretRef")})`,
        message: "set only one of metadataConfigMapRef and metadataJSONSecretRef",
      },
      neededWithoutMetadata("aws", "region"),
      neededWithoutMetadata("openstack", "cloud"),
      neededWithoutMetadata("libvirt", "uri"),
      ...immutable("infraID", "clusterID", "clusterName", "baseDomain"),
      ...immutable("metadataConfigMapRef", "metadataJSONSecretRef"),
    ),
  );

export const pinSchema = z.object({
  platform: z.string(),
  infraID: z.string().optional(),
  clusterName: z.string().optional(),
  clusterID: z.string().optional(),
  region: z.string().optional(),
  cloud: z.string().optional(),
  uri: z.string().optional(),
  account: z.string().describe("The AWS account or OpenStack project, once resources are seen in it.").optional(),
  digest: z.string().describe("Covers the whole target: also its owner tags, domain and endpoints."),
});

const entry = z.object({ kind: z.string(), id: z.string(), name: z.string().optional() });
const countsByKind = z.array(
  z.object({
    kind: z.string(),
    count: z.int(),
    sample: z.array(z.object({ id: z.string(), name: z.string().optional(), evidence: z.string() })),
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

const statusSchema = z.object({
  completed: z.boolean().describe("True once the cluster is verified gone. It is final.").optional(),
  phase: z.enum(["Pending", "Planned", "Running", "Blocked", "Completed"]).optional(),
  observedGeneration: observedGenerationSchema,
  target: pinSchema.describe("What the spec resolved to at the first plan or run. No other is accepted.").optional(),
  startedAt: z.iso.datetime().describe("When the first attempt began to delete.").optional(),
  ...findingsSchema.shape,
  awaiting: z
    .array(entry.extend({ reason: z.string(), since: z.iso.datetime() }))
    .describe("The resources whose deletion has been waited for longest, why, and since when.")
    .optional(),
  conditions: conditionsSchema.optional(),
});

export type Options = z.infer<typeof optionsSchema>;
export type Spec = z.infer<typeof specSchema>;
export type Pin = z.infer<typeof pinSchema>;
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
