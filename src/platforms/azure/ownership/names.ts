/** The names that the installer and a cluster's operators give. All are in lower case. */
import { clusterOfMachine, NO_WORD } from "../../shared/machine-names.js";
import { isDomainOf } from "../../shared/names.js";
import * as types from "../listings/types.js";

/** What follows the infraID, by type. */
const ENDINGS = new Map<types.ResourceType, RegExp>([
  [types.VNET, /^-vnet$/],
  [types.SECURITY_GROUP, /^-((controlplane|node|master)-)?nsg$/],
  [types.ROUTE_TABLE, /^-node-routetable$/],
  [types.BALANCER, /^(-internal|-internal-lb|-public-lb)?$/],
  [types.ADDRESS, /^-((bootstrap-|outbound-)?pip(-v[46])?|a[\da-f]{31}(-ipv6)?)$/],
  [types.NAT, /^-(node-)?nat-?gw(-\d+)?$/],
  [types.IDENTITY, /^-identity$/],
  [types.IMAGE, /^(-gen2)?$/],
  [types.GALLERY_IMAGE, /^(-gen2)?$/],
  [types.AVAILABILITY_SET, /^([-_].+-as|-cluster)$/],
  [types.ZONE_LINK, /^-(network|vnet)-link$/],
]);
const MACHINE = new RegExp(`^-(bootstrap|master-?\\d+|master-${NO_WORD}-\\d+|(?!master-).+-${NO_WORD})$`);

const restOf = (name: string, cluster: string): string | undefined =>
  name.startsWith(cluster) ? name.slice(cluster.length) : undefined;

export const isMachineOf = (name: string, cluster: string): boolean =>
  MACHINE.test(restOf(name, cluster) ?? "") && (clusterOfMachine(name) ?? cluster) === cluster;

/** Whether it is the name of a machine of the control plane, or of a part of one. */
export const isMaster = (name: string): boolean =>
  new RegExp(`-(bootstrap|master-?(${NO_WORD}-)?\\d+)(-nic(-\\w+)?|_.+)?$`).test(name);

/** The VM for which an interface or a disk is named. */
export function vmNamedBy(of: types.ResourceType, name: string): string | undefined {
  if (of === types.DISK) return /^([^_]+)_/.exec(name)?.[1];
  return of === types.NIC ? /^(.+)-nic(-\w+)?$/.exec(name)?.[1] : undefined;
}

export const ownAccountOf = (cluster: string): string => `${cluster.replaceAll("-", "").slice(0, 22)}sa`;
/** Terraform's name for that account. A user's may be called so too. */
export const OLD_ACCOUNT = /^cluster[a-z\d]{5}$/;

export function isGenerated(of: types.ResourceType, name: string, cluster: string): boolean {
  if (of === types.GALLERY) return name === `gallery_${cluster.replaceAll("-", "_")}`;
  if (of === types.ACCOUNT)
    return (
      name === ownAccountOf(cluster) ||
      ["imageregistry", ""].some((start) => name.slice(0, -5) === (start + cluster.replaceAll("-", "")).slice(0, 19))
    );
  if (of === types.PRIVATE_ZONE) return isDomainOf(name, cluster);
  if (of === types.ADDRESS && isMachineOf(restOf(name, `${cluster}-`) ?? "", cluster)) return true;
  const [vm, rest] = [vmNamedBy(of, name), restOf(name, cluster)];
  return vm === undefined ? rest !== undefined && ENDINGS.get(of)?.test(rest) === true : isMachineOf(vm, cluster);
}
