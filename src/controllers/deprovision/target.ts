/** From a spec and its metadata to one target, which never changes afterwards. */
import { createHash } from "node:crypto";
import type { Pin, Spec } from "../../api/clusterdeprovision.js";
import { Failure } from "../../engine/errors.js";
import { checkTarget } from "../../metadata/check.js";
import { clustersNamedBy } from "../../metadata/identifiers.js";
import { type TargetNames, targetFromNames } from "../../metadata/names.js";
import { parseMetadata } from "../../metadata/parse.js";
import type { Target } from "../../metadata/target.js";
import { describeTarget } from "../../operations/destroy.js";
import { type Inputs, referencesOf } from "./inputs.js";

const NAMES = ["infraID", "clusterID", "clusterName", "baseDomain"];

export function platformOf({ platform }: Spec): Target["platform"] {
  return platform.aws ? "aws" : platform.openstack ? "openstack" : "libvirt";
}

/** Throws a `Failure` if the spec or the metadata is malformed, or if they disagree. */
export function resolveTarget(spec: Spec, inputs: Inputs): Target {
  const platform = platformOf(spec);
  const { infraID, clusterID, clusterName, baseDomain } = spec;
  const { aws, openstack, libvirt } = spec.platform;
  const site = { region: aws?.region, hostedZoneRole: aws?.hostedZoneRole, cloud: openstack?.cloud, uri: libvirt?.uri };
  const names: TargetNames = { platform, infraID, clusterID, clusterName, baseDomain, ...site };
  const nameOf = (field: string): string =>
    NAMES.includes(field) ? `spec.${field}` : field in site ? `spec.platform.${platform}.${field}` : field;

  const reference = referencesOf(spec).find(({ role }) => role === "metadata");
  if (!reference) return targetFromNames(names, nameOf);
  const { type, name, key = "" } = reference;
  const [, bytes] = Object.entries(inputs.metadata ?? {}).find(([candidate]) => candidate === key) ?? [];
  if (!bytes) {
    const keys = Object.keys(inputs.metadata ?? {}).join(", ") || "none";
    throw new Failure("InvalidInput", `The ${type.kind} ${name} has no key ${key}. Its keys: ${keys}.`);
  }
  const source = `${key} in the ${type.kind} ${name}`;
  return complete(parseMetadata(bytes, source, { cloud: site.cloud }), names, source, nameOf);
}

/** The spec may add to what the file says, but not contradict it. */
function complete(file: Target, names: TargetNames, source: string, nameOf: (field: string) => string): Target {
  const disagreement = (field: string, ours: string, theirs: string): Failure =>
    new Failure("Refused", `${field} gives ${ours}, but ${source} gives ${theirs}. Correct whichever is wrong.`);
  if (file.platform !== names.platform) throw disagreement("spec.platform", names.platform, file.platform);

  const stated: Record<string, unknown> = { ...file };
  const { baseDomain, ...fields } = names;
  for (const [field, text] of Object.entries(fields)) {
    const ours = field === "region" ? text?.trim().toLowerCase() : text?.trim();
    if (!ours) continue;
    stated[field] ??= ours;
    if (stated[field] !== ours) throw disagreement(nameOf(field), ours, String(stated[field]));
  }
  const target = checkTarget(stated, nameOf);
  if (target.platform !== "aws") return target;

  const { infraID, clusterName, clusterID } = target;
  const other = clustersNamedBy(target.identifiers).find((id) => ![infraID, clusterName, clusterID].includes(id));
  if (infraID && other) throw disagreement("spec.infraID", infraID, other);
  if (!clusterName || !baseDomain?.trim()) return target;
  const named = checkTarget(
    { ...target, clusterDomain: `${clusterName}.${baseDomain.trim()}` },
    () => "spec.baseDomain",
  );
  const ours = named.platform === "aws" ? named.clusterDomain : undefined;
  if (target.clusterDomain && ours !== target.clusterDomain) {
    throw disagreement("spec.baseDomain", `the domain ${ours}`, target.clusterDomain);
  }
  return named;
}

/** The pin of `target`. Throws `Failure("Refused")` if another target is pinned already. */
export function pinOf(target: Target, pinned: Pin | undefined): Pin {
  const digest = createHash("sha256").update(canonical(target)).digest("hex").slice(0, 32);
  const pin = { ...describeTarget(target), platform: target.platform, digest };
  if (!pinned) return pin;
  if (pinned.digest === digest) return pinned;
  const change = labelOf(pin) === labelOf(pinned) ? "other tags, names or endpoints" : labelOf(pin);
  throw new Failure(
    "Refused",
    `This request is pinned to ${labelOf(pinned)}, but its input now gives ${change}. Restore the input, or create a new ClusterDeprovision.`,
  );
}

/** "demo-x7k2p in us-east-1" */
export function labelOf({ infraID, clusterName, clusterID, region, cloud, uri }: Pin): string {
  return `${infraID ?? clusterName ?? clusterID ?? "the cluster"} in ${region ?? cloud ?? uri}`;
}

/** The same text for the same meaning, in whatever order keys and lists were written. */
function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const parts = Array.isArray(value)
    ? value.map(canonical)
    : Object.entries(value).flatMap(([key, item]) =>
        item === undefined ? [] : `${canonical(key)}:${canonical(item)}`,
      );
  return `[${parts.sort().join()}]`;
}
