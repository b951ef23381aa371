import type { OpenStackKind } from "../context.js";
import type { Owner } from "../owner.js";
import { balancerTag } from "./balancer-tag.js";
import { container } from "./container.js";
import { floatingIp } from "./floating-ip.js";
import { floatingIpAssociation } from "./floating-ip-association.js";
import { ignitionObject } from "./ignition-object.js";
import { image } from "./image.js";
import { listener } from "./listener.js";
import { loadBalancer } from "./load-balancer.js";
import { network } from "./network.js";
import { pool } from "./pool.js";
import { port } from "./port.js";
import { route } from "./route.js";
import { router } from "./router.js";
import { routerInterface } from "./router-interface.js";
import { securityGroup } from "./security-group.js";
import { securityGroupMembership } from "./security-group-membership.js";
import { server } from "./server.js";
import { serverGroup } from "./server-group.js";
import { share } from "./share.js";
import { shareSnapshot } from "./share-snapshot.js";
import { subnet } from "./subnet.js";
import { tag } from "./tag.js";
import { trunk } from "./trunk.js";
import { volume } from "./volume.js";
import { volumeBackup } from "./volume-backup.js";
import { volumeSnapshot } from "./volume-snapshot.js";

const ofMachines = [server, trunk, port, floatingIp, securityGroup, volume, volumeSnapshot, image];
const ofClusters = [
  loadBalancer,
  serverGroup,
  route,
  routerInterface,
  router,
  subnet,
  network,
  share,
  shareSnapshot,
  container,
  tag,
];
const links = [floatingIpAssociation, securityGroupMembership];

export const KINDS: Record<Owner["scope"], readonly OpenStackKind[]> = {
  cluster: [...ofMachines, ...ofClusters, ...links, listener, pool, balancerTag, volumeBackup],
  bootstrap: [...ofMachines, ...links, ignitionObject],
  survey: [...ofMachines, ...ofClusters],
};
