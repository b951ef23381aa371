/** The spec of a ClusterDeprovision. Its platforms follow from their definitions, and its options from their rows. */
import * as z from "zod";
import { Failure } from "../engine/errors.js";
import { DESTROY_OPTIONS, type Option } from "../operations/options.js";
import { PLATFORMS, platformNames, siteFields } from "../platforms/registry.js";
import type { PlatformDefinition } from "../platforms/shared/definition.js";
import { cel, type Rule } from "./definition.js";

/** Every string has a bound, without which the API server finds the CEL rules too costly. */
const text = (description: string, max = 253): z.ZodOptional<z.ZodString> =>
  z.string().max(max).describe(description).optional();

// Hive writes a reference with an empty name where there is none.
const OBJECT_NAME = /^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$/;
const reference = z.object({
  name: z.string().max(253).regex(OBJECT_NAME).default("").describe("In this namespace. Empty means none."),
});
const metadataReference = reference.extend({ key: text("The key that holds the file. Default metadata.json.") });
const role = z.object({ roleARN: z.string().min(1).max(2048), externalID: z.string().max(1224).optional() });

const IMMUTABLE = "identifies the cluster and is immutable; create a new ClusterDeprovision instead";

function immutable(...fields: string[]): Rule[] {
  return fields.map((field) => ({
    rule: `has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field})`,
    message: `${field} ${IMMUTABLE}`,
  }));
}

/** One platform's block. Its other fields are the texts that its definition names. */
export interface PlatformSpec extends Readonly<Record<string, unknown>> {
  readonly credentialsSecretRef?: z.infer<typeof reference>;
  readonly certificatesSecretRef?: z.infer<typeof reference>;
  readonly credentialsAssumeRole?: z.infer<typeof role>;
}

/** With `siteOnly`, it says only where to look, and may change. */
function blockOf(
  { fields, access: { credentials, certificates, assumeRole } }: PlatformDefinition,
  siteOnly = false,
): z.ZodType<PlatformSpec> {
  const texts = Object.entries(fields).flatMap(([name, { spec, site, list, implied }]): [string, z.ZodType][] => {
    if (!spec || (siteOnly && !site)) return [];
    const one = z.string().max(spec.max ?? 253);
    const schema = list ? z.array(one).max(16) : one;
    if (siteOnly) return [[name, implied ? schema.describe(spec.help).optional() : schema.describe("Where to look.")]];
    const older = spec.formerly ? { [spec.formerly]: text(`The older form of ${name}.`, spec.max) } : {};
    return [[name, schema.describe(spec.help).optional()], ...Object.entries(older)];
  });
  const shape: z.ZodRawShape = {
    ...Object.fromEntries(texts),
    credentialsSecretRef: reference.describe(credentials).optional(),
    ...(certificates && { certificatesSecretRef: reference.describe(certificates).optional() }),
    ...(assumeRole && { credentialsAssumeRole: role.describe(assumeRole).optional() }),
  };
  return siteOnly ? z.object(shape) : z.object(shape).meta(cel(...immutable(...texts.map(([name]) => name))));
}

const blocksOf = (siteOnly: boolean): Record<string, z.ZodOptional<z.ZodType<PlatformSpec>>> =>
  Object.fromEntries(PLATFORMS.map((definition) => [definition.name, blockOf(definition, siteOnly).optional()]));

export const siteBlocks = blocksOf(true);

export const exactlyOnePlatform: Rule = {
  rule: `[${PLATFORMS.map(({ name }) => `has(self.${name})`).join(", ")}].exists_one(given, given)`,
  message: `set exactly one of ${platformNames("and")}`,
};

const platform = z
  .object(blocksOf(false))
  .describe("Exactly one.")
  .meta(
    cel(exactlyOnePlatform, {
      rule: PLATFORMS.map(({ name }) => `has(self.${name}) == has(oldSelf.${name})`).join(" && "),
      message: `the platform ${IMMUTABLE}`,
    }),
  );

/** Unlike a timeout, it is often some days. */
export const ageSchema = z
  .string()
  .max(32)
  .regex(/^([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+$/);

/** What a Sweep and each of its requests check before they delete. */
export const sparingSchema = z.object({
  olderThan: ageSchema.describe("Spares a cluster that is younger, such as 2d."),
  includeUndated: z.boolean().describe("Counts remains that carry no date as old.").optional(),
  excludeTags: z
    .array(z.string().min(1).max(512))
    .max(64)
    .describe("Spares a cluster that has any of these tags, each K or K=V.")
    .optional(),
  deleteData: z.boolean().describe("Also takes a cluster of which only data is left.").optional(),
  needsMark: z.boolean().describe("Spares a cluster that lacks teardown.dev/sweep-after.").optional(),
});

const SCHEMA_OF_TYPE = {
  boolean: z.boolean(),
  text: z.string().min(1).max(253),
  list: z.array(z.string().min(1).max(1024)).max(256),
  duration: z
    .string()
    .max(32)
    .regex(/^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$/)
    .meta(cel({ rule: "duration(self) >= duration('1s')", message: "must be a duration of at least 1s, such as 90m" })),
};

export interface SpecOption extends Pick<Option, "commas"> {
  readonly type: keyof typeof SCHEMA_OF_TYPE;
  readonly schema: z.ZodType;
  /** Its name in `DestroyOptions`, unless it is for the operator alone. */
  readonly option?: string;
}

const { dryRun, ...others } = Object.fromEntries(
  Object.entries<Option & Pick<SpecOption, "type">>(DESTROY_OPTIONS).flatMap(([option, { type, commas, spec }]) => {
    if (!spec) return [];
    const base: z.ZodType = SCHEMA_OF_TYPE[type];
    const schema = (spec.default === undefined ? base.optional() : base.default(spec.default)).describe(spec.help);
    return [[spec.name ?? option, { type, commas, schema, option }]];
  }),
);

const runner = z
  .enum(["InProcess", "Job"])
  .describe("Where attempts run. Default: the operator's --runner.")
  .optional();

const approval = z
  .enum(["Automatic", "Manual"])
  .describe("Manual: stops at Planned until approvedPlan names the plan. Default Automatic.")
  .optional();

/** What may change after creation, which restarts the attempt. The revision of a request of Hive's depends on their order. */
export const SPEC_OPTIONS: Readonly<Record<string, SpecOption>> = {
  ...(dryRun && { dryRun }),
  suspend: { type: "boolean", schema: z.boolean().default(false).describe("Cancels the run, and holds it.") },
  ...others,
  runner: { type: "text", schema: runner },
  approval: { type: "text", schema: approval },
  approvedPlan: { type: "text", schema: text("The status.planID that is to be carried out. It implies Manual.") },
};

/** Those that the operator or a Sweep reads itself. It hands the others on. */
export interface Options {
  readonly dryRun: boolean;
  readonly suspend: boolean;
  readonly keep?: string[];
  readonly ownerTags?: string[];
  readonly skipKinds?: string[];
  readonly liftProtection?: boolean;
  readonly expectAccount?: string;
  readonly timeout: string;
  readonly runner?: z.infer<typeof runner>;
  readonly approval?: z.infer<typeof approval>;
  readonly approvedPlan?: string;
}

type OptionShape = {
  [Name in keyof Options]-?: undefined extends Options[Name]
    ? z.ZodOptional<z.ZodType<Options[Name]>>
    : z.ZodType<Options[Name]>;
};
const optionShape = Object.fromEntries(Object.entries(SPEC_OPTIONS).map(([name, { schema }]) => [name, schema]));
export const optionsSchema = z.object(optionShape as OptionShape);

const names = (ref: string): string => `(has(self.${ref}) && size(self.${ref}.name) > 0)`;
const HAS_METADATA = `${names("metadataConfigMapRef")} || ${names("metadataJSONSecretRef")}`;

function neededWithoutMetadata(definition: PlatformDefinition): Rule[] {
  const block = `platform.${definition.name}`;
  const given = (field: string): string => `(has(self.${block}.${field}) && size(self.${block}.${field}) > 0)`;
  return siteFields(definition)
    .filter(([, { implied }]) => !implied)
    .map(([field, { spec }]) => ({
      rule: `!has(self.${block}) || ${[field, spec?.formerly ?? []].flat().map(given).join(" || ")} || ${HAS_METADATA}`,
      message: `${block}.${field} is required unless metadata is named`,
    }));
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
    sweep: sparingSchema.describe("Set by a Sweep: each attempt checks this again, and leaves marked data.").optional(),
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
      ...PLATFORMS.flatMap(neededWithoutMetadata),
      ...immutable("infraID", "clusterID", "clusterName", "baseDomain"),
      ...immutable("metadataConfigMapRef", "metadataJSONSecretRef"),
    ),
  );

export type Spec = z.infer<typeof specSchema>;

/** The definition of the spec's platform, and its block. A newer CRD may admit one that this program lacks. */
export function platformOf({
  platform,
}: Pick<Spec, "platform">): PlatformDefinition & { readonly block: PlatformSpec } {
  for (const definition of PLATFORMS) {
    const block = platform[definition.name];
    if (block) return { ...definition, block };
  }
  throw new Failure("InvalidInput", `spec.platform is not ${platformNames("or")}. Another needs a newer operator.`);
}
