/** The storage policies that the CSI operator makes, one a cluster. */
import { perDiscovery } from "../../../engine/discovery.js";
import { hasCode } from "../../../engine/errors.js";
import { select, textAt } from "../../shared/xml.js";
import type { MoRef } from "../client/soap.js";
import type { VCenter } from "../client/vcenter.js";
import { type Context, everywhere, type Thing, thingIn } from "../context.js";
import { clusterOfPolicy } from "../ownership/names.js";

/** One ID that has gone since the query fails the whole read. */
const ATTEMPTS = 3;

export interface Policy extends Thing {
  readonly cluster: string;
  readonly manager: MoRef;
  readonly createdAt?: Date;
}

async function policiesIn(vCenter: VCenter, attempt = 1): Promise<Policy[]> {
  const ask = (method: string, on: MoRef, args?: object): ReturnType<typeof vCenter.vim.send> =>
    vCenter.vim.send({ service: "pbm", method, on, args });
  const content = await ask("PbmRetrieveServiceContent", { type: "PbmServiceInstance", key: "ServiceInstance" });
  const manager = { type: "PbmProfileProfileManager", key: textAt(content, "returnval/profileManager") };
  const query = { resourceType: { resourceType: "STORAGE" }, profileCategory: "REQUIREMENT" };
  const ids = select(await ask("PbmQueryProfile", manager, query), "returnval/uniqueId");
  if (ids.length === 0) return [];
  try {
    const profileIds = ids.map(({ text }) => ({ uniqueId: text }));
    return select(await ask("PbmRetrieveContent", manager, { profileIds }), "returnval").flatMap((profile) => {
      const policy = thingIn(vCenter, textAt(profile, "profileId/uniqueId"), textAt(profile, "name"));
      const [cluster, time] = [clusterOfPolicy(policy.name), Date.parse(textAt(profile, "creationTime"))];
      return cluster === undefined
        ? []
        : { ...policy, cluster, manager, createdAt: time > 0 ? new Date(time) : undefined };
    });
  } catch (error) {
    if (!hasCode(error, "InvalidArgument") || attempt === ATTEMPTS) throw error;
    return policiesIn(vCenter, attempt + 1);
  }
}

export const policiesOf = perDiscovery((context: Context) => everywhere(context, (vCenter) => policiesIn(vCenter)));
