/** Cinder and Manila, whose volumes, shares and snapshots have one shape and one life cycle. */
import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Lingering, Ref, Resource } from "../../../engine/model.js";
import { GIB, holding, pvcIn } from "../../shared/amounts.js";
import { orNone } from "../../shared/listing.js";
import { clusterOfMachine } from "../../shared/machine-names.js";
import { type Listing, listAll } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { type Item, type Marks, partOf } from "../ownership/items.js";
import { date, id, many, metadata, text } from "./fields.js";
import { servers } from "./servers.js";

const BACKUP_KEY = /^velero\.io\//;
/** Velero's plugin names its copies `SOURCE.clone.N`, `SOURCE.snap.N` and, when it restores, `SOURCE.backup.N`. */
const VELERO_NAME = /^[0-9a-f-]{36}\.(backup|clone|image|snap)\.\d+$/;
const DELETING = ["deleting", "deferred_deleting"];
/** Statuses that refuse a deletion until somebody acts. */
const STUCK = /^(error_(deferred_)?deleting|awaiting.transfer|maintenance)$/;
/** A copy, a backup or a detachment that is under way refuses a deletion. */
export const STORAGE_PATIENCE_MS = 10 * 60_000;

const common = z.object({
  id,
  name: text,
  description: text,
  status: text,
  metadata,
  /** In GiB. */
  size: z.number().nullish().catch(undefined),
  volume_type: z.string().nullish().catch(undefined),
  created_at: date,
  project_id: z.string().nullish(),
});
type Common = z.output<typeof common>;

export function store<Own extends object>(
  service: "cinder" | "manila",
  path: string,
  own: z.ZodType<Own>,
): Listing<Common & Own> {
  return { service, path, key: path, detail: true, byOffset: service === "manila", item: common.and(own) };
}

/** Those of the project, which is all that these services list unless asked for more. */
export async function findStored<Raw extends Common>(
  { client, ownership }: Context,
  listing: Listing<Raw>,
  more?: (raw: Raw) => Partial<Marks>,
): Promise<(Raw & Item)[]> {
  return (await listAll(client, listing)).map((raw) => {
    const marks = { ...raw, project: raw.project_id ?? undefined, createdAt: raw.created_at };
    const item = ownership.describe({ ...marks, ...more?.(raw) });
    const { status } = raw;
    const cure = status.startsWith("awaiting") ? "cancel the transfer" : "have an administrator reset its state";
    const obstacle = STUCK.test(status) ? `it is ${status}; ${cure}, then run again` : undefined;
    const state = DELETING.includes(status) ? "deleting" : undefined;
    const contents = {
      ...holding(raw.size ? raw.size * GIB : undefined, raw.volume_type ?? undefined),
      pvc: pvcIn(raw.metadata),
    };
    return { ...raw, ...item, entry: { ...item.entry, ...contents, state, obstacle } };
  });
}

/** What shows it to be a backup or restored from one, either of which has a copy of the original's metadata. */
export function backupMark({ name, description, metadata }: Common): string | undefined {
  const key = Object.keys(metadata).find((one) => BACKUP_KEY.test(one));
  if (key) return key;
  if (VELERO_NAME.test(name) || /^Velero (snapshot|backup from|(volume|share) clone)/.test(description)) {
    return "made by Velero";
  }
  return metadata.src_backup_id ? `restored from ${metadata.src_backup_id}` : undefined;
}

/** On most back ends a foreign copy needs nothing of its source, so it blocks nothing. */
export function madeFrom(to: readonly Ref[], command: string): Resource["related"] {
  const reason = `a copy of the cluster's data, which on Ceph may keep its source from being deleted; to remove it: ${command}`;
  return { reason, to };
}

/** The `addTag` of a volume, a share or a snapshot. The call leaves its other metadata as it is. */
export function tagStored(listing: Listing<Common>) {
  return ({ client }: Context, { id }: Resource, key: string, value: string): Promise<unknown> =>
    client.send("POST", listing, { at: [id, "metadata"], body: { metadata: { [key]: value } } });
}

/** A deletion that the back end gives up on ends in `error_deleting`, or back in `available`. */
export function pollStored(listing: Listing<Common>) {
  return async ({ client }: Context, _resources: readonly Resource[]): Promise<Lingering[]> =>
    (await listAll(client, listing))
      .filter(({ status }) => status !== "deleted")
      .map(({ id, status }) => {
        const failed = `${listing.service} gave up deleting it (it is ${status}); its log has the cause`;
        return DELETING.includes(status) ? { id, status } : { id, failed };
      });
}

export const VOLUMES = store(
  "cinder",
  "volumes",
  z.object({
    attachments: many(z.object({ server_id: text })),
    snapshot_id: text,
    source_volid: text,
    volume_image_metadata: z.object({ image_id: text }).optional(),
  }),
);

const clusterOfRoot = (name: string): string | undefined => clusterOfMachine(name.replace(/-root$/, ""));

function clusterOfVolume(name: string): string | undefined {
  const claimed = /^(.+)-dynamic-pvc-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name)?.[1];
  return claimed ?? clusterOfRoot(name);
}

/** It lists after the servers, so that no attachment names a server that had gone when it was listed. */
export const volumes = perDiscovery(async (context: Context) => {
  const owners = (await orNone(servers(context))).filter(({ ours }) => ours);
  const takers = new Map(
    owners.flatMap(({ id, volumes }) => volumes.filter((one) => one.delete_on_termination).map((one) => [one.id, id])),
  );
  const all = await findStored(context, VOLUMES, ({ name }) => ({
    generatedFor: clusterOfVolume(name),
    bootstrap: { suffix: /^bootstrap(-root)?$/ },
  }));
  const imaged = new Set(all.filter((one) => one.volume_image_metadata && !one.entry.pvc).map(({ id }) => id));
  // Nova does not say which volume a server boots from, so it must have no image, and only one that could be.
  const roots = new Set(
    owners.flatMap(({ image, volumes }) => {
      const bootable = volumes.filter(({ id }) => imaged.has(id));
      return !image && bootable.length === 1 ? bootable.map(({ id }) => id) : [];
    }),
  );
  return all.map((volume) => {
    const server = takers.get(volume.id);
    const bootDisk = imaged.has(volume.id) && (roots.has(volume.id) || clusterOfRoot(volume.name) !== undefined);
    const item = { ...volume, entry: { ...volume.entry, bootDisk } };
    return server ? partOf(item, ref("nova:server", server), `set to be deleted with ${server}`) : item;
  });
});
