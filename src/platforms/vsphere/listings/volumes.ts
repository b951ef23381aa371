/** The volumes that Cloud Native Storage (CNS) keeps for Kubernetes clusters. */
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError } from "../../../engine/errors.js";
import { orNone } from "../../shared/listing.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import type { VCenter } from "../client/vcenter.js";
import { type Context, everywhere, type Thing, thingIn } from "../context.js";
import { policiesOf } from "./policies.js";

const PAGE_SIZE = 100;
export const VOLUME_MANAGER = { type: "CnsVolumeManager", key: "cns-volume-manager" };

/** A PersistentVolume, a claim or a Pod, as a cluster has told CNS of it. */
export interface KubeEntity {
  readonly type: string;
  readonly name: string;
  readonly namespace: string;
  readonly cluster: string;
  readonly labels: readonly (readonly [key: string, value: string])[];
}

interface Facts {
  readonly key: string;
  readonly name: string;
  /** BLOCK or FILE. */
  readonly type: string;
  readonly sizeBytes?: number;
  readonly policy: string;
  /** The cluster that made it. */
  readonly cluster: string;
  /** Its `containerCluster`, which an update must give again. */
  readonly container: Readonly<Record<string, string>>;
  /** Every cluster that has it. */
  readonly clusters: readonly string[];
  readonly entities: readonly KubeEntity[];
}

/** Its `id` is its key, which is unique, and is what a PersistentVolume names. */
export interface Volume extends Facts, Thing {}

function factsOf(volume: Element): Facts {
  const text = (path: string): string => textAt(volume, path);
  const entities = select(volume, "metadata/entityMetadata").map((entity) => ({
    type: textAt(entity, "entityType"),
    name: textAt(entity, "entityName"),
    namespace: textAt(entity, "namespace"),
    cluster: textAt(entity, "clusterId"),
    labels: select(entity, "labels").map((label) => [textAt(label, "key"), textAt(label, "value")] as const),
  }));
  const cluster = text("metadata/containerCluster/clusterId");
  const users = ["containerClusterArray", "entityMetadata"].flatMap((list) =>
    select(volume, `metadata/${list}/clusterId`),
  );
  const container = select(volume, "metadata/containerCluster")[0]?.children ?? [];
  return {
    key: text("volumeId/id"),
    name: text("name"),
    type: text("volumeType"),
    sizeBytes: Number(text("backingObjectDetails/capacityInMb")) * 2 ** 20 || undefined,
    policy: text("storagePolicyId"),
    cluster,
    container: Object.fromEntries(container.map((field) => [field.name, field.text])),
    clusters: [...new Set([cluster, ...users.map((one) => one.text)])].filter(Boolean),
    entities,
  };
}

/** The filter only shortens the reply. What a volume is, its own fields say. */
async function query(vCenter: VCenter, filter: object): Promise<Volume[]> {
  const found: Volume[] = [];
  for (let offset = 0; ; ) {
    const args = { filter: { ...filter, cursor: { offset, limit: PAGE_SIZE } } };
    const page = await vCenter.vim.send({ service: "vsan", method: "CnsQueryVolume", on: VOLUME_MANAGER, args });
    for (const facts of structuredClone(select(page, "returnval/volumes").map(factsOf)))
      found.push({ ...facts, ...thingIn(vCenter, facts.key, facts.name), id: facts.key });
    const [next = 0, total = 0] = ["offset", "totalRecords"].map((to) =>
      Number(textAt(page, `returnval/cursor/${to}`)),
    );
    if (select(page, "returnval/cursor").length > 0 && next >= total) return found;
    if (!(next > offset))
      throw new CloudError("fatal", `CnsQueryVolume at ${vCenter.host} stopped short, after ${found.length} volumes`);
    offset = next;
  }
}

export async function isListed({ vCenter, id }: Volume): Promise<boolean> {
  return (await query(vCenter, { volumeIds: { id } })).some((volume) => volume.id === id);
}

/** The cluster's, and any other that has its policy. In a survey, all. */
export const volumesOf = perDiscovery(async (context: Context): Promise<Volume[]> => {
  const { cluster } = context;
  const policies = cluster === undefined ? [] : await orNone(policiesOf(context));
  return everywhere(context, async (vCenter) => {
    const own = policies.filter((policy) => policy.cluster === cluster && policy.vCenter === vCenter);
    const filters = [{ containerClusterIds: cluster }, ...own.map(({ key }) => ({ storagePolicyId: key }))];
    return (await Promise.all(filters.map((filter) => query(vCenter, filter)))).flat();
  });
});
