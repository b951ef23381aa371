/** The target that the flags of `destroy cluster` name, alone or together with a file. */
import { Failure } from "../engine/errors.js";
import { checkTarget } from "../metadata/check.js";
import { targetFromNames } from "../metadata/names.js";
import type { Target } from "../metadata/target.js";
import { flagOf, refuseFlagsOfOtherPlatforms, type SiteFlags } from "./flags.js";

export interface TargetFlags extends SiteFlags {
  readonly infraId?: string;
  readonly clusterName?: string;
  readonly baseDomain?: string;
  readonly hostedZoneRole?: string;
}

/** The place that the flags name, with the platforms' own variables as defaults. Not yet checked. */
export function siteOf(flags: SiteFlags): {
  platform: Target["platform"];
  region?: string;
  cloud?: string;
  uri?: string;
} {
  const { platform, region, cloud = process.env.OS_CLOUD, libvirtUri = process.env.LIBVIRT_DEFAULT_URI } = flags;
  if (!platform) throw new Failure("InvalidInput", "--platform is missing. It is aws, openstack or libvirt.");
  refuseFlagsOfOtherPlatforms(flags, platform);
  return { platform, region, cloud, uri: libvirtUri };
}

export function targetFromFlags(flags: TargetFlags): Target {
  const { infraId: infraID, baseDomain, hostedZoneRole } = flags;
  // The installer makes an infraID from the cluster's name and five random characters.
  const clusterName = flags.clusterName ?? (baseDomain && /^(.+)-[a-z0-9]{5}$/.exec(infraID?.trim() ?? "")?.[1]);
  if (baseDomain && infraID && !clusterName) throw new Failure("InvalidInput", "--base-domain needs --cluster-name.");
  return targetFromNames({ ...siteOf(flags), infraID, clusterName, baseDomain, hostedZoneRole }, flagOf);
}

/** Flags may change how the file's cluster is reached, and add to what is known of it, but not contradict the file. */
export function amendTarget(target: Target, flags: TargetFlags, source: string): Target {
  const known: Readonly<Record<string, unknown>> = { ...target };
  const { platform, region, infraId: infraID, clusterName = target.clusterName, baseDomain } = flags;
  if (baseDomain && !clusterName) throw new Failure("InvalidInput", "--base-domain needs --cluster-name.");
  const clusterDomain = baseDomain && `${clusterName}.${baseDomain.trim()}`.toLowerCase().replace(/\.$/, "");
  const nameOf = (field: string): string => flagOf(field === "clusterDomain" ? "baseDomain" : field);
  for (const [field, value] of Object.entries({ platform, region, infraID, clusterName, clusterDomain })) {
    const inFile = known[field] ?? (field === "infraID" ? "none" : undefined);
    if (value !== undefined && typeof inFile === "string" && value.trim() !== inFile) {
      throw new Failure("InvalidInput", `${nameOf(field)} gives ${value}, but ${source} has ${inFile}.`);
    }
  }
  refuseFlagsOfOtherPlatforms(flags, target.platform);
  const { cloud, libvirtUri: uri, hostedZoneRole } = flags;
  const given = Object.entries({ cloud, uri, hostedZoneRole, clusterName, clusterDomain }).filter(([, value]) => value);
  return checkTarget({ ...target, ...Object.fromEntries(given) }, nameOf);
}
