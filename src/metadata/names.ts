import { Failure } from "../engine/errors.js";
import { checkTarget, type FieldNamer } from "./check.js";
import { defaultIdentifiers } from "./identifiers.js";
import type { ClusterNames, Target } from "./target.js";

/** A cluster as flags or a resource's spec name it. Fields of other platforms are ignored. */
export interface TargetNames extends ClusterNames {
  readonly platform: Target["platform"];
  readonly baseDomain?: string;
  readonly region?: string;
  readonly hostedZoneRole?: string;
  readonly cloud?: string;
  readonly uri?: string;
}

/** The target with the identifiers that the installer gives such a cluster. Throws `Failure("InvalidInput")`. */
export function targetFromNames(names: TargetNames, nameOf: FieldNamer = (field) => field): Target {
  const { platform } = names;
  const [infraID, clusterID, clusterName, baseDomain] = [
    names.infraID,
    names.clusterID,
    names.clusterName,
    names.baseDomain,
  ].map((value) => value?.trim());
  if (platform === "libvirt") return checkTarget(names, nameOf);
  const identifiers = defaultIdentifiers(platform, { infraID, clusterID });
  if (identifiers.length === 0) throw new Failure("InvalidInput", `${nameOf("infraID")} is missing.`);
  const clusterDomain = clusterName && baseDomain ? `${clusterName}.${baseDomain}` : undefined;
  return checkTarget({ ...names, identifiers, clusterDomain }, (field) =>
    nameOf(field === "clusterDomain" ? "baseDomain" : field),
  );
}
