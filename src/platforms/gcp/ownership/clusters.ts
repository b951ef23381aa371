import { perDiscovery } from "../../../engine/discovery.js";
import { orNone } from "../../shared/listing.js";
import { RANDOM_END } from "../../shared/names.js";
import type { Context } from "../context.js";
import { itemsOf } from "../listings/compute.js";
import { FIREWALL, TYPES } from "../listings/types.js";
import { marksIn } from "./labels.js";
import { clustersNamedBy, hasNetworkOf } from "./names.js";

const OF_INSTALLER = /^(Created By OpenShift Installer$|capg-cluster-)/;

/**
 * The clusters whose names count as evidence: the target, or in a survey each that a label or the installer's
 * description shows. A user's `shop-admin-api` has the form of a cluster's firewall too.
 */
export const clustersOf = perDiscovery(async (context: Context): Promise<ReadonlySet<string>> => {
  if (context.target) return new Set([context.target.infraID]);
  const items = (await Promise.all(TYPES.map((of) => orNone(itemsOf(context, of))))).flat();
  const labelled = items.flatMap(({ labels }) => marksIn(labels).map(({ cluster }) => cluster));
  // On another network, a firewall may be of a cluster in another project, whose locks cannot be seen from here.
  const described = items
    .filter(({ description }) => OF_INSTALLER.test(description))
    .flatMap((item) =>
      clustersNamedBy(item).filter((one) => item.of !== FIREWALL || hasNetworkOf(item.uses, context.project, one)),
    );
  return new Set([...labelled, ...described.filter((cluster) => RANDOM_END.test(cluster))]);
});
