/** From a spec and its metadata to one target, which never changes afterwards. */
import { createHash } from "node:crypto";
import type { Pin, Spec } from "../../api/clusterdeprovision.js";
import { Failure } from "../../engine/errors.js";
import { bearsOut, contradictionIn } from "../../metadata/agreement.js";
import { checkTarget, type FieldNamer } from "../../metadata/check.js";
import { type TargetNames, targetFromNames } from "../../metadata/names.js";
import { parseMetadata } from "../../metadata/parse.js";
import type { Target } from "../../metadata/target.js";
import { describeTarget } from "../../operations/destroy.js";
import { type Inputs, referencesOf } from "./inputs.js";

const NAMES = ["platform", "infraID", "clusterID", "clusterName", "baseDomain"];
/** What says which cluster is meant. A run in the wrong region would find the global resources, and so complete. */
const IDENTITY = ["infraID", "clusterID", "region"];

export interface RequestSpec extends Spec {
  /** Hive's spec is a copy of its ClusterDeployment's, which the installer need not have followed. */
  readonly ofHive?: boolean;
}

export function platformOf({ platform }: Spec): Target["platform"] {
  return platform.aws ? "aws" : platform.openstack ? "openstack" : "libvirt";
}

/** Throws a `Failure` if the spec or the metadata is malformed, or if they disagree. */
export function resolveTarget(spec: RequestSpec, inputs: Inputs): Target {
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
  const file = parseMetadata(bytes, source, { cloud: site.cloud });
  // Hive's webhook lets nobody correct these fields of an installed ClusterDeployment.
  const cure = spec.ofHive
    ? "If the spec is right, give this request the annotation hive.openshift.io/legacy-deprovision=true. If the Secret is, destroy the cluster with a ClusterDeprovision of teardown.dev, then set preserveOnDelete on the ClusterDeployment."
    : "Correct whichever is wrong.";
  const disagreement: Disagreement = (field, ours, theirs) =>
    new Failure("Refused", `${nameOf(field)} gives ${ours}, but ${source} gives ${theirs}. ${cure}`);
  return complete(file, names, { nameOf, disagreement, fileWins: spec.ofHive });
}

type Disagreement = (field: string, ours: string, theirs: string) => Failure;

interface Rules {
  readonly nameOf: FieldNamer;
  readonly disagreement: Disagreement;
  /** Outside `IDENTITY`, what contradicts the file is ignored. */
  readonly fileWins?: boolean;
}

/** The spec may add to what the file says, but not contradict it. */
function complete(file: Target, names: TargetNames, rules: Rules): Target {
  const { nameOf, disagreement, fileWins } = rules;
  if (file.platform !== names.platform) throw disagreement("platform", names.platform, file.platform);

  const stated: Record<string, unknown> = { ...file };
  const { baseDomain, ...fields } = names;
  for (const [field, text] of Object.entries(fields)) {
    const ours = field === "region" ? text?.trim().toLowerCase() : text?.trim();
    if (!ours) continue;
    stated[field] ??= ours;
    if (stated[field] === ours || (fileWins && !IDENTITY.includes(field))) continue;
    throw disagreement(field, ours, String(stated[field]));
  }
  // A contradiction is left to `checkIdentity`, which can say where each side comes from.
  const target = checkTarget(stated, nameOf, () => undefined);
  checkIdentity(file, target, disagreement);
  // A base domain that goes with another name is no evidence of this cluster's.
  const renamed = (names.clusterName?.trim() || target.clusterName) !== target.clusterName;
  return renamed ? target : withDomain(target, baseDomain?.trim(), rules);
}

/** An infraID that only the spec gives would claim its own cluster's resources by name, beside the file's. */
function checkIdentity(file: Target, target: Target, disagreement: Disagreement): void {
  const { id = "", field, ours = "" } = contradictionIn(target) ?? {};
  if (field) throw disagreement(field, ours, id);
  const { infraID, clusterID } = target;
  if (!infraID || file.infraID || bearsOut(file, infraID, clusterID)) return;
  throw disagreement("infraID", infraID, `${file.clusterName ?? "identifiers"}, with nothing of ${infraID}`);
}

function withDomain(target: Target, baseDomain: string | undefined, { disagreement, fileWins }: Rules): Target {
  if (target.platform !== "aws" || !target.clusterName || !baseDomain) return target;
  const { clusterName, clusterDomain: theirs } = target;
  const named = checkTarget({ ...target, clusterDomain: `${clusterName}.${baseDomain}` }, () => "spec.baseDomain");
  const ours = named.platform === "aws" ? named.clusterDomain : undefined;
  if (!theirs || ours === theirs) return named;
  if (!fileWins) throw disagreement("baseDomain", `the domain ${ours}`, theirs);
  // Hive writes the base domain in the file for older clusters, and that may happen to begin with the cluster's name.
  return ours === `${clusterName.toLowerCase()}.${theirs}` ? named : target;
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
