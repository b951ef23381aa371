import { CloudError, isClass } from "../../../engine/errors.js";
import { pluck } from "../../../engine/lists.js";
import { holding } from "../../shared/amounts.js";
import { orNone, refs } from "../../shared/listing.js";
import { RANDOM_END } from "../../shared/names.js";
import { type Context, POLICY, TASKS_AT_ONCE, thingIn, VOLUME, type VSphereKind, vCenterOf } from "../context.js";
import { disksOf } from "../listings/disks.js";
import { refTo } from "../listings/inventory.js";
import { policiesOf } from "../listings/policies.js";
import { markingsOf } from "../listings/tags.js";
import { isListed, VOLUME_MANAGER, type Volume, volumesOf } from "../listings/volumes.js";
import { asTags, claimOf } from "../ownership/index.js";
import type { Witness } from "../ownership/untagged.js";

const PV = "PERSISTENT_VOLUME";
const CLAIM = "PERSISTENT_VOLUME_CLAIM";

/** CNS serves other kinds of Kubernetes too, whose machines a survey cannot see. */
async function ofOpenShift(context: Context, volumes: readonly Volume[]): Promise<Volume[]> {
  const [markings, policies] = await Promise.all([markingsOf(context), orNone(policiesOf(context))]);
  const known = new Set([...pluck(markings, "cluster"), ...pluck(policies, "cluster")]);
  return volumes.filter(({ cluster }) => known.has(cluster) || RANDOM_END.test(cluster));
}

export const volumeKind: VSphereKind<Volume & Witness> = {
  name: VOLUME,
  mayUse: [POLICY],
  concurrency: TASKS_AT_ONCE,
  async list(context) {
    const all = await volumesOf(context);
    const volumes = context.cluster === undefined ? await ofOpenShift(context, all) : all;
    const concerned = volumes.some(({ cluster }) => cluster === (context.cluster ?? cluster));
    const disks = concerned ? await disksOf(context) : undefined;
    return volumes.map((volume) => {
      const { id, name, vCenter, cluster, clusters, entities } = volume;
      const borrowed = cluster !== context.cluster && clusters.some((one) => one === context.cluster);
      const claim = entities.find(({ type }) => type === CLAIM);
      const users = disks?.usersOfVolume(id) ?? [];
      const evidenceOf = (one: string): string =>
        one === cluster ? `CNS clusterId ${one}` : `CNS lists ${one} as a user`;
      const owners = context.cluster === undefined || borrowed ? clusters.slice(0, 1) : clusters;
      return {
        id,
        name,
        claims: owners.map((one) => claimOf(context, { cluster: one, evidence: evidenceOf(one) })),
        ...asTags(pluck(entities, "labels").flat()),
        ...holding(volume.sizeBytes, volume.type.toLowerCase()),
        pvc: claim && `${claim.namespace}/${claim.name}`,
        uses: refs(POLICY, thingIn(vCenter, volume.policy, "").id),
        usedBy: users.map(refTo),
        related: borrowed
          ? { reason: `the cluster uses it, but ${cluster} made it; it goes with that one` }
          : undefined,
        data: { ...volume, untagged: users[0] },
      };
    });
  },
  async remove(_, { id, data: volume }) {
    const args = { volumeIds: { id }, deleteDisk: true };
    const changes = thingIn(volume.vCenter, id, "").id;
    try {
      await volume.vCenter.tasks.run({ service: "vsan", method: "CnsDeleteVolume", on: VOLUME_MANAGER, args, changes });
    } catch (error) {
      // CNS says so too while the volume's datastore is away.
      if (!isClass(error, "gone") || !(await isListed(volume))) throw error;
      throw new CloudError("inUse", `${error.message}, yet CNS still lists the volume`);
    }
  },
  /** As a label of its PersistentVolume, in what CNS knows of that. */
  addTag(context, { id, data: volume }, key, value) {
    const [{ name, cluster, container, entities }, vCenter] = [volume, vCenterOf(context, volume)];
    const pv = entities.find((entity) => entity.type === PV && entity.cluster === cluster);
    const labels = [...new Map([...(pv?.labels ?? []), [key, value]])].map((pair) => ({
      key: pair[0],
      value: pair[1],
    }));
    const entityMetadata = {
      "@xsi:type": "CnsKubernetesEntityMetadata",
      entityName: pv?.name ?? name,
      labels,
      clusterId: cluster,
      entityType: PV,
    };
    const metadata = { containerCluster: container, entityMetadata, containerClusterArray: container };
    const args = { updateSpecs: { volumeId: { id }, metadata } };
    const changes = thingIn(vCenter, id, "").id;
    return vCenter.tasks.run({ service: "vsan", method: "CnsUpdateVolumeMetadata", on: VOLUME_MANAGER, args, changes });
  },
};
