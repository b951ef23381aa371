/** The one gate that every target passes, from a file, flags, a resource or a program. */
import * as z from "zod";
import { Failure } from "../engine/errors.js";
import { contradictionBesideOwnerTags } from "./agreement.js";
import { whyTooWide } from "./identifiers.js";
import type { ClusterNames, Site, Target } from "./target.js";

const text = z.string().trim();
/** As in Go, empty and null mean absent. */
const optional = <T>(schema: z.ZodType<T>) =>
  z.preprocess(
    (value) => ((typeof value === "string" ? value.trim() : value) === "" ? undefined : (value ?? undefined)),
    schema.optional(),
  );

const name = text
  .max(253, "is too long")
  .regex(/^[a-z0-9][\w.-]*$/i, 'may hold only letters, digits, ".", "_" and "-", and starts with a letter or digit');
const names = { infraID: optional(name), clusterName: optional(name), clusterID: optional(name) };
const identifiers = z.array(z.record(text, text)).min(1, "is empty, so nothing says what the cluster owns");
const domain = text
  .toLowerCase()
  .overwrite((value) => value.replace(/\.$/, ""))
  .regex(/^[\w-]+(\.[\w-]+)*$/, "is not a domain name");
const endpoint = text
  .overwrite((url) => (url.includes("://") ? url : `https://${url}`))
  .refine((url) => /^https?:/i.test(url) && URL.canParse(url), "is not an http or https URL");

const aws = z.object({
  platform: z.literal("aws"),
  region: text
    .toLowerCase()
    .regex(/^[a-z][a-z0-9-]{0,62}$/, "is not the name of a region, such as us-east-1")
    .refine((region) => !/-\d+[a-z]$/.test(region), "is an availability zone; leave out its last letter"),
});
const openstack = z.object({ platform: z.literal("openstack"), cloud: text.min(1, "is empty") });
const libvirt = z.object({
  platform: z.literal("libvirt"),
  uri: text
    .regex(/^[a-z][^\p{Cc}]*$/iu, "is not a libvirt URI, such as qemu:///system")
    // The URI is shown in reports, logs and statuses.
    .refine(
      (uri) => !/^[^/]*\/\/[^/?@]*:[^/?]*@/.test(uri),
      "holds a password, which would be shown in logs; take it out",
    ),
});
const unknownPlatform = { error: "must be aws, openstack or libvirt" };

const site = z.discriminatedUnion("platform", [aws, openstack, libvirt], unknownPlatform);
const target = z.discriminatedUnion(
  "platform",
  [
    aws.extend({
      ...names,
      identifiers,
      clusterDomain: optional(domain),
      hostedZoneRole: optional(text.regex(/^arn:[\w-]+:iam::\d+:role\/\S+$/, "is not the ARN of an IAM role")),
      serviceEndpoints: optional(z.array(z.object({ name: text.toLowerCase().min(1, "is empty"), url: endpoint }))),
    }),
    openstack.extend({ ...names, identifiers }),
    libvirt.extend(names),
  ],
  unknownPlatform,
);

const TYPE_NAMES: Readonly<Record<string, string>> = { array: "a list", object: "an object", record: "an object" };

/** How a message names a field: as the file or the flag that it came from does. */
export type FieldNamer = (field: string) => string;

/** Messages name the field and the cause but never the value, which may be a secret in the wrong place. */
function parse<T>(schema: z.ZodType<T>, input: unknown, nameOf: FieldNamer): T {
  const result = schema.safeParse(input, {
    error: (issue) => {
      if (issue.code !== "invalid_type") return undefined;
      const expected = TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
      return issue.input === undefined || issue.input === null ? "is missing" : `must be ${expected}`;
    },
  });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const [field = "target", ...rest] = issue?.path ?? [];
  const within = rest.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
  throw new Failure("InvalidInput", `${nameOf(String(field))}${within} ${issue?.message}.`);
}

/** Hive writes the base domain in this field for older clusters, and other clusters' records are under that too. */
function isOwnDomain(clusterDomain: string, { clusterName, infraID }: ClusterNames): boolean {
  if (clusterName) return clusterDomain.startsWith(`${clusterName.toLowerCase()}.`);
  const stem = infraID?.toLowerCase().replace(/-[a-z0-9]{5}$/, "");
  return stem !== undefined && clusterDomain.replaceAll(".", "-").startsWith(stem.length < 21 ? `${stem}-` : stem);
}

/**
 * The target in its plain form, without a `clusterDomain` that is not the cluster's own. Throws
 * `Failure("InvalidInput")` if it is malformed, contradicts itself, or could match more than one cluster.
 */
export function checkTarget(
  input: unknown,
  nameOf: FieldNamer = (field) => field,
  contradiction = contradictionBesideOwnerTags,
): Target {
  const checked = parse(target, input, nameOf);
  if (checked.platform === "libvirt") {
    if (checked.infraID ?? checked.clusterName) return checked;
    throw new Failure("InvalidInput", `${nameOf("infraID")} is missing, and there is no cluster name in its place.`);
  }
  for (const tags of checked.identifiers) {
    const fault = whyTooWide(tags, checked);
    if (fault) throw new Failure("InvalidInput", `${nameOf("identifiers")}: a filter ${fault}.`);
  }
  const { id, field, ours } = contradiction(checked) ?? {};
  if (field) {
    const cause = checked[field]
      ? `${nameOf(field)} is ${ours}, but ${nameOf("identifiers")} names the cluster ${id}`
      : `${nameOf("identifiers")} names two clusters, ${ours} and ${id}`;
    throw new Failure("InvalidInput", `${cause}. Correct one of them.`);
  }
  if (checked.platform === "aws" && checked.clusterDomain && !isOwnDomain(checked.clusterDomain, checked)) {
    return { ...checked, clusterDomain: undefined };
  }
  return checked;
}

export function checkSite(input: unknown, nameOf: FieldNamer = (field) => field): Site {
  return parse(site, input, nameOf);
}

/** A caller without types could misspell `dryRun` or `keep`, and lose what it meant to save. */
export function checkOptions(known: Readonly<Record<string, z.ZodType>>, options: object): void {
  parse(z.object({ options: z.object(known).partial() }), { options }, (field) => field);
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(known, key));
  if (unknown !== undefined) throw new Failure("InvalidInput", `options.${unknown} is not an option.`);
}
