import type { Listed } from "../../../engine/discovery.js";
import type { AwsTarget } from "../../shared/targets.js";
import { defaultIdentifiers } from "../definition.js";
import { UUID_KEYS } from "./index.js";

/** The cluster's name and domain, if a zone of its own is named as its infraID is. */
function namesOf(infraID: string, found: readonly Listed[]): Pick<AwsTarget, "clusterName" | "clusterDomain"> {
  const clusterName = infraID.replace(/-[a-z0-9]{5}$/, "");
  const zones = found.filter(({ kind }) => kind.name === "route53:hosted-zone").map(({ resource }) => resource.name);
  const clusterDomain = zones.find((zone) => zone?.startsWith(`${clusterName}.`));
  return clusterDomain ? { clusterName, clusterDomain } : {};
}

/** The target that destroys a cluster which a survey has found. */
export function targetOf(region: string, cluster: string, found: readonly Listed[]): AwsTarget {
  const key = UUID_KEYS.find((candidate) => found.some(({ resource }) => resource.tags?.[candidate] === cluster));
  if (key) return { platform: "aws", region, clusterID: cluster, identifiers: [{ [key]: cluster }] };
  const identifiers = defaultIdentifiers({ infraID: cluster });
  return { platform: "aws", region, infraID: cluster, identifiers, ...namesOf(cluster, found) };
}
