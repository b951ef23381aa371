import type { OpenStackKind } from "../context.js";
import type { OwnershipReader } from "../ownership/index.js";
import { containerKind, ignitionObjectKind } from "./containers.js";
import { floatingIpAssociationKind, floatingIpKind } from "./floating-ips.js";
import { imageKind } from "./images.js";
import { listenerKind, poolKind } from "./listeners.js";
import { loadBalancerKind } from "./load-balancers.js";
import { networkKind, subnetKind } from "./networks.js";
import { portKind } from "./ports.js";
import { routerInterfaceKind, routerKind } from "./routers.js";
import { routeKind } from "./routes.js";
import { securityGroupKind, securityGroupMembershipKind } from "./security-groups.js";
import { serverGroupKind } from "./server-groups.js";
import { serverKind } from "./servers.js";
import { shareKind, shareSnapshotKind } from "./shares.js";
import { balancerTagKind, tagKind } from "./tags.js";
import { trunkKind } from "./trunks.js";
import { volumeBackupKind, volumeKind, volumeSnapshotKind } from "./volumes.js";

const ofMachines = [
  serverKind,
  trunkKind,
  portKind,
  floatingIpKind,
  securityGroupKind,
  volumeKind,
  volumeSnapshotKind,
  imageKind,
];
const ofClusters = [
  loadBalancerKind,
  serverGroupKind,
  routeKind,
  routerInterfaceKind,
  routerKind,
  subnetKind,
  networkKind,
  shareKind,
  shareSnapshotKind,
  containerKind,
  tagKind,
];
const links = [floatingIpAssociationKind, securityGroupMembershipKind];

export const KINDS: Record<OwnershipReader["scope"], readonly OpenStackKind[]> = {
  cluster: [...ofMachines, ...ofClusters, ...links, listenerKind, poolKind, balancerTagKind, volumeBackupKind],
  bootstrap: [...ofMachines, ...links, ignitionObjectKind],
  survey: [...ofMachines, ...ofClusters],
};
