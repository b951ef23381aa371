/** The names that the installer, the machine API and the cloud provider give. Each must match as a whole. */
import { createHash } from "node:crypto";
import { NO_WORD } from "../../shared/machine-names.js";
import type { Item } from "../listings/compute.js";
import { BACKEND, CHECK, FIREWALL, GROUP, HTTP_CHECK } from "../listings/types.js";

const MACHINE = new RegExp(`^(bootstrap|b|(master|m)-(${NO_WORD}-)?\\d+|(worker|w)(-[a-z0-9]{1,3})?-${NO_WORD})$`);
const SERVICE = /^(?:k8s-fw-|k8s-)?(a[\da-f]{31})(?:-deny|-http-hc|-hc)?$/;
const SHARED = /^k8s-(?:ig--([\da-f]{16})|([\da-f]{16})-(?:node(?:-http-hc|-hc)?|.+-nmv1-[\da-f]+))$/;
const ROLE_TAG = /^(.+)-(?:master|control-plane|worker|bootstrap)$/;

export const isMachineOf = (name: string, cluster: string): boolean =>
  name.startsWith(`${cluster}-`) && MACHINE.test(name.slice(cluster.length + 1));

/** The infraIDs of which its name could be generated. */
export const clustersNamedBy = ({ of, name }: Item): string[] =>
  (of.names ?? []).flatMap((pattern) => pattern.exec(name)?.[1] ?? []);

/** Whether one of these paths is of the network that the installer made for the cluster. */
export const hasNetworkOf = (paths: readonly string[], project: string, cluster: string): boolean =>
  paths.includes(`projects/${project}/global/networks/${cluster}-network`);

/** The name of the Service's load balancer of which it is a part. That names no cluster. */
export const serviceOf = ({ name }: Item): string | undefined => SERVICE.exec(name)?.[1];

/** What the cloud provider calls a cluster. */
export const uidOf = (cluster: string): string => createHash("md5").update(cluster).digest("hex").slice(0, 16);

/** Of what all of one cluster's Services share. */
export const uidIn = (name: string): string | undefined => SHARED.exec(name)?.slice(1).find(Boolean);
export const mayBeShared = ({ of }: Item): boolean => [CHECK, HTTP_CHECK, FIREWALL, BACKEND, GROUP].includes(of);

/** The one cluster whose machines alone these network tags mean. */
export function clusterOfTags(tags: readonly string[]): string | undefined {
  const [first, ...others] = new Set(tags.map((tag) => ROLE_TAG.exec(tag)?.[1]));
  return others.length === 0 ? first : undefined;
}

/** Whether it begins with the infraID, and is not rather of a longer one. */
export const looksLike = (name: string, cluster: string): boolean =>
  name.startsWith(`${cluster}-`) && !new RegExp(`^${NO_WORD}(-|$)`).test(name.slice(cluster.length + 1));
