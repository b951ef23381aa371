/** The target that flags or a spec name, alone or together with a metadata file. */
import { Failure } from "../engine/errors.js";
import { except } from "../engine/lists.js";
import type { FieldNamer } from "../input/parse.js";
import { definitionOf } from "../platforms/registry.js";
import { CHECKS } from "../platforms/shared/checks.js";
import type { Target } from "../platforms/shared/targets.js";
import { bearsOut, contradictionIn } from "./agreement.js";
import { checkTarget, domainOf } from "./check.js";

/** What they say, as it was typed: the cluster's names, `baseDomain`, and fields of the platform. */
export interface Stated extends Readonly<Record<string, string | undefined>> {
  readonly platform: Target["platform"];
}

export interface MergePolicy {
  /**
   * `flags` may replace a `route` field, and may not add an infraID. A `spec` may only add. So may Hive's `copy` of a
   * spec, which the installer need not have followed: unless it means another cluster or site, the file wins.
   */
  readonly from: "flags" | "spec" | "copy";
  readonly nameOf: FieldNamer;
  disagreement(field: string, stated: string, inFile: string): Failure;
}

/** The target with the identifiers that the installer gives such a cluster. Throws `Failure("InvalidInput")`. */
export function targetFromNames(stated: Stated, nameOf: FieldNamer): Target {
  const [infraID, clusterID, clusterName, baseDomain] = ["infraID", "clusterID", "clusterName", "baseDomain"].map(
    (field) => stated[field]?.trim(),
  );
  const identifiers = definitionOf(stated).tags?.of({ infraID, clusterID });
  if (identifiers?.length === 0) throw new Failure("InvalidInput", `${nameOf("infraID")} is missing.`);
  const clusterDomain = clusterName && baseDomain ? `${clusterName}.${baseDomain}` : undefined;
  return checkTarget({ ...stated, identifiers, clusterDomain }, (field) =>
    nameOf(field === "clusterDomain" ? "baseDomain" : field),
  );
}

/** The file's target with what `stated` adds to it. Throws the policy's `disagreement` where they contradict. */
export function mergeTarget(file: Target, { baseDomain, ...stated }: Stated, policy: MergePolicy): Target {
  const { from, nameOf } = policy;
  const { fields } = definitionOf(file);
  const merged: Record<string, unknown> = { ...file };
  for (const [name, text] of Object.entries<string | undefined>(stated)) {
    if (!text?.trim()) continue;
    const field = fields[name];
    const { data: value = text.trim(), error } = field?.check(CHECKS).safeParse(text) ?? {};
    const [ours, theirs] = [[value].flat().map(String), [merged[name] ?? []].flat().map(String)];
    if (from === "flags" && name === "infraID" && !file.infraID) throw policy.disagreement(name, ours.join(), "none");
    // An older spec has room for only one of a list. A flag that gives fewer may be meant to narrow the run.
    const agrees = except(ours, theirs).length === 0 && (from !== "flags" || except(theirs, ours).length === 0);
    if (merged[name] === undefined || (from === "flags" && field?.route)) merged[name] = value;
    // A run in the wrong region would find the global resources, and so complete.
    const identifies = field ? !field.route : name !== "clusterName";
    if (merged[name] !== value && !agrees && (identifies || from !== "copy")) {
      // What fails its check may be a secret in the wrong place.
      throw policy.disagreement(name, error ? `a value that ${error.issues[0]?.message}` : ours.join(), theirs.join());
    }
  }
  // A contradiction is left to `checkIdentity`, which can say where each side comes from.
  const target = checkTarget(merged, nameOf, () => undefined);
  checkIdentity(file, target, policy);
  // A base domain that goes with another name is no evidence of this cluster's.
  const renamed = (stated.clusterName?.trim() || target.clusterName) !== target.clusterName;
  return renamed || !fields.clusterDomain ? target : withDomain(target, baseDomain?.trim(), policy);
}

/** An infraID that the file lacks would claim its own cluster's resources by name, beside the file's. */
function checkIdentity(file: Target, target: Target, policy: MergePolicy): void {
  const { id = "", field, ours = "" } = contradictionIn(target) ?? {};
  if (field) throw policy.disagreement(field, ours, id);
  const { infraID, clusterID } = target;
  if (!infraID || file.infraID || bearsOut(file, infraID, clusterID)) return;
  throw policy.disagreement("infraID", infraID, `${file.clusterName ?? "identifiers"}, with nothing of ${infraID}`);
}

function withDomain(target: Target, baseDomain: string | undefined, policy: MergePolicy): Target {
  const { clusterName } = target;
  if (!clusterName || !baseDomain) return target;
  const named = checkTarget({ ...target, clusterDomain: `${clusterName}.${baseDomain}` }, () =>
    policy.nameOf("baseDomain"),
  );
  const [ours, theirs] = [domainOf(named), domainOf(target)];
  if (!theirs || ours === theirs) return named;
  if (policy.from !== "copy") throw policy.disagreement("baseDomain", `the domain ${ours}`, theirs);
  // Hive writes the base domain in the file for older clusters, and that may happen to begin with the cluster's name.
  return ours === `${clusterName.toLowerCase()}.${theirs}` ? named : target;
}
