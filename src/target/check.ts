/** The one gate that every target passes, from a file, flags, a resource or a program. */

import * as z from "zod";
import { Failure } from "../engine/errors.js";
import { pluck } from "../engine/lists.js";
import type { Tags } from "../engine/model.js";
import type { ReportTarget } from "../engine/report.js";
import { type FieldNamer, parse } from "../input/parse.js";
import { definitionOf, PLATFORMS, platformNames, siteFields } from "../platforms/registry.js";
import { CHECKS } from "../platforms/shared/checks.js";
import { type Field, textOf } from "../platforms/shared/definition.js";
import { identifiersOf, whyTooWide } from "../platforms/shared/identifiers.js";
import { CLUSTER_NAMES, type ClusterNames, RANDOM_END } from "../platforms/shared/names.js";
import type { Site, Target } from "../platforms/shared/targets.js";
import { contradictionBesideOwnerTags } from "./agreement.js";

const name = CHECKS.text
  .max(253, "is too long")
  .regex(/^[a-z0-9][\w.-]*$/i, 'may hold only letters, digits, ".", "_" and "-", and starts with a letter or digit');
const NAME_FIELDS = CLUSTER_NAMES.map((field): [string, Field] => [field, { check: (is) => is.optional(name) }]);

const PLATFORM = z.object({ platform: z.enum(pluck(PLATFORMS, "name"), `must be ${platformNames("or")}`) });

/** The platform's `site` fields, or all its fields and the cluster's names, each in its plain form. */
function parseFields(input: unknown, nameOf: FieldNamer, whole: "site" | "target"): unknown {
  const definition = definitionOf(parse(PLATFORM, input, nameOf, whole));
  const fields = whole === "site" ? siteFields(definition) : [...NAME_FIELDS, ...Object.entries(definition.fields)];
  const shape = Object.fromEntries(fields.map(([field, one]) => [field, one.check(CHECKS)]));
  return parse(PLATFORM.extend(shape), input, nameOf, whole);
}

/** Hive writes the base domain in this field for older clusters, and other clusters' records are under that too. */
function isOwnDomain(clusterDomain: string, { clusterName, infraID }: ClusterNames): boolean {
  if (clusterName) return clusterDomain.startsWith(`${clusterName.toLowerCase()}.`);
  const stem = infraID?.toLowerCase().replace(RANDOM_END, "");
  return stem !== undefined && clusterDomain.replaceAll(".", "-").startsWith(stem.length < 21 ? `${stem}-` : stem);
}

export const domainOf = (target: Target): string | undefined =>
  "clusterDomain" in target ? target.clusterDomain : undefined;

/**
 * The target in its plain form, without a `clusterDomain` that is not the cluster's own. Throws
 * `Failure("InvalidInput")` if it is malformed, contradicts itself, or could match more than one cluster.
 */
export function checkTarget(
  input: unknown,
  nameOf: FieldNamer = String,
  contradiction = contradictionBesideOwnerTags,
): Target {
  const target = parseFields(input, nameOf, "target") as Target;
  if (!definitionOf(target).tags && !(target.infraID ?? target.clusterName)) {
    throw new Failure("InvalidInput", `${nameOf("infraID")} is missing, and there is no cluster name in its place.`);
  }
  refuseTooWide(identifiersOf(target), target, `${nameOf("identifiers")}: a filter`);
  const { id, field, ours } = contradiction(target) ?? {};
  if (field) {
    const cause = target[field]
      ? `${nameOf(field)} is ${ours}, but ${nameOf("identifiers")} names the cluster ${id}`
      : `${nameOf("identifiers")} names two clusters, ${ours} and ${id}`;
    throw new Failure("InvalidInput", `${cause}. Correct one of them.`);
  }
  const domain = domainOf(target);
  return domain && !isOwnDomain(domain, target) ? Object.assign(target, { clusterDomain: undefined }) : target;
}

export function checkSite(input: unknown, nameOf: FieldNamer = String): Site {
  return parseFields(input, nameOf, "site") as Site;
}

function refuseTooWide(identifiers: readonly Tags[], target: Target, subject: string): void {
  for (const tags of identifiers) {
    const fault = whyTooWide(tags, target, definitionOf(target).tags?.prefixes);
    if (fault) throw new Failure("InvalidInput", `${subject} ${fault}.`);
  }
}

/** A checked target with more identifiers, which may name other clusters. */
export function withOwnerTags(target: Target, ownerTags: readonly Tags[]): Target {
  if (ownerTags.length === 0) return target;
  if (!("identifiers" in target)) {
    throw new Failure(
      "InvalidInput",
      `An owner tag cannot be used with ${target.platform}, where no filter of tags says what a cluster owns.`,
    );
  }
  refuseTooWide(ownerTags, target, "An owner tag");
  return { ...target, identifiers: [...target.identifiers, ...ownerTags] };
}

/** What a report and a status say of a target. */
export function describeTarget(target: Target | Site): ReportTarget {
  const known: Readonly<Record<string, unknown>> = { ...target };
  const fields = ["platform", ...CLUSTER_NAMES, ...siteFields(definitionOf(target)).map(([field]) => field)];
  return Object.fromEntries(fields.map((field) => [field, textOf(known[field])]));
}

/** The whole target, for a file that others will read. An endpoint's URL may have been given with a password. */
export function withoutSecrets(target: Target): Target {
  return JSON.parse(JSON.stringify(target), (key, value: unknown) =>
    key === "url" && typeof value === "string" ? value.replace(/\/\/[^/]*@/, "//") : value,
  ) as Target;
}
