/** From a spec and its metadata to one target, which never changes afterwards. */
import { type Pin, SITE_FIELDS } from "../../api/clusterdeprovision.js";
import { platformOf, type Spec } from "../../api/deprovision-spec.js";
import { Failure } from "../../engine/errors.js";
import type { ReportTarget } from "../../engine/report.js";
import { textOf } from "../../platforms/shared/definition.js";
import type { Target } from "../../platforms/shared/targets.js";
import { describeTarget } from "../../target/check.js";
import { digestOf } from "../../target/digest.js";
import { mergeTarget, type Stated, targetFromNames } from "../../target/merge.js";
import { accountIn, parseMetadata } from "../../target/metadata.js";
import { type Inputs, referencesOf } from "../tenancy/inputs.js";

export interface RequestSpec extends Spec {
  /** Hive's spec is a copy of its ClusterDeployment's, which the installer need not have followed. */
  readonly ofHive?: boolean;
}

function metadataOf(spec: RequestSpec, inputs: Inputs): { bytes: Uint8Array; source: string } | undefined {
  const reference = referencesOf(spec).find(({ role }) => role === "metadata");
  if (!reference) return undefined;
  const { type, name, key = "" } = reference;
  const [, bytes] = Object.entries(inputs.metadata ?? {}).find(([candidate]) => candidate === key) ?? [];
  if (bytes) return { bytes, source: `${key} in the ${type.kind} ${name}` };
  const keys = Object.keys(inputs.metadata ?? {}).join(", ") || "none";
  throw new Failure("InvalidInput", `The ${type.kind} ${name} has no key ${key}. Its keys: ${keys}.`);
}

export function accountInMetadata(spec: RequestSpec, inputs: Inputs): string | undefined {
  const metadata = metadataOf(spec, inputs);
  return metadata && accountIn(metadata.bytes, metadata.source);
}

/** Throws a `Failure` if the spec or the metadata is malformed, or if they disagree. */
export function resolveTarget(spec: RequestSpec, inputs: Inputs): Target {
  const { name: platform, fields, block } = platformOf(spec);
  const { infraID, clusterID, clusterName, baseDomain } = spec;
  const inBlock = Object.entries(fields).flatMap(([field, { spec }]) =>
    spec ? [[field, textOf(block[field]) || textOf(block[spec.formerly ?? field])] as const] : [],
  );
  const texts = Object.fromEntries(inBlock);
  const stated: Stated = { platform, infraID, clusterID, clusterName, baseDomain, ...texts };
  const nameOf = (field: string): string =>
    field in texts ? `spec.platform.${platform}.${field}` : field in stated ? `spec.${field}` : field;

  const metadata = metadataOf(spec, inputs);
  if (!metadata) return targetFromNames(stated, nameOf);
  const { bytes, source } = metadata;
  const file = parseMetadata(bytes, source, (field) => stated[field]);
  // Hive's webhook lets nobody correct these fields of an installed ClusterDeployment.
  const cure = spec.ofHive
    ? "If the spec is right, give this request the annotation hive.openshift.io/legacy-deprovision=true. If the Secret is, destroy the cluster with a ClusterDeprovision of teardown.dev, then set preserveOnDelete on the ClusterDeployment."
    : "Correct whichever is wrong.";
  return mergeTarget(file, stated, {
    from: spec.ofHive ? "copy" : "spec",
    nameOf,
    disagreement: (field, ours, theirs) =>
      new Failure("Refused", `${nameOf(field)} gives ${ours}, but ${source} gives ${theirs}. ${cure}`),
  });
}

/** The pin of `target`. Throws `Failure("Refused")` if another target is pinned already. */
export function pinOf(target: Target, pinned: Pin | undefined): Pin {
  const pin = { ...describeTarget(target), platform: target.platform, digest: digestOf(target) };
  if (!pinned) return pin;
  if (pinned.digest === pin.digest) return pinned;
  const change = labelOf(pin) === labelOf(pinned) ? "other tags, names or endpoints" : labelOf(pin);
  throw new Failure(
    "Refused",
    `This request is pinned to ${labelOf(pinned)}, but its input now gives ${change}. Restore the input, or create a new ClusterDeprovision.`,
  );
}

/** "demo-x7k2p in us-east-1" */
export function labelOf(pin: ReportTarget): string {
  const site = SITE_FIELDS.flatMap((field) => pin[field] ?? []).join(", ");
  return `${pin.infraID ?? pin.clusterName ?? pin.clusterID ?? "the cluster"} in ${site}`;
}
