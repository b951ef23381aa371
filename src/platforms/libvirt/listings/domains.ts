import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { attributesAt, type Element, select, subtree, textAt } from "../../shared/xml.js";
import type { Virsh } from "../client/virsh.js";
import type { Context } from "../context.js";
import { plain } from "./storage.js";

/** A file of the host, by its path or by its pool and volume. */
export type Source = string | { readonly pool: string; readonly volume: string };

/** A domain, with all that it uses now, or will use at its next start or when a snapshot of it is restored. */
export interface Domain {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  readonly running: boolean;
  /** Every file or folder that it names: disks, backing images, Ignition data, firmware. */
  readonly sources: readonly Source[];
  /** The disks that it writes to. */
  readonly disks: readonly Source[];
  /** The images that may have a backing image which the definition does not give. */
  readonly overlays: readonly Source[];
  /** The folders that are shared with it. */
  readonly folders: readonly string[];
  readonly nvram: string;
  readonly networks: readonly string[];
  /** The host's devices that it joins directly. */
  readonly bridges: readonly string[];
  readonly macs: readonly string[];
  /** The network of each interface that is up now. */
  readonly plugs: readonly string[];
}

const PROSE = new Set(["name", "title", "description", "metadata"]);
const LAYERED = new Set(["qcow", "qcow2", "qed", "vmdk"]);

/** Ignition data is passed as `-fw_cfg name=...,file=PATH`, so a path may be part of a value, or of JSON. */
function sourcesIn({ text, attributes }: Element): Source[] {
  const { pool, volume } = attributes;
  const paths = [text, ...Object.values(attributes)].flatMap((value = "") =>
    value.startsWith("/") ? value : (value.match(/(?<=\b(?:file|filename|path)(?:=|": ?"))\/[^,"]+/g) ?? []),
  );
  return [...paths.map(plain), ...(pool && volume ? [{ pool, volume }] : [])];
}

const sourceOf = (disk: Element): Source[] => select(disk, "source").flatMap(sourcesIn);

/** libvirt gives the whole chain of a disk that is in use, and ends it with an empty `<backingStore/>`. */
function openEndOf(layer: Element): Source[] {
  const [below] = select(layer, "backingStore");
  if (below) return openEndOf(below);
  const { type = "" } = attributesAt(layer, layer.name === "disk" ? "driver" : "format");
  return LAYERED.has(type) ? sourceOf(layer) : [];
}

async function snapshotsOf(virsh: Virsh, domain: string): Promise<Element[]> {
  const names = await virsh.lines("snapshot-list", { domain, name: true });
  const read = (snapshotname: string): Promise<Element | undefined> =>
    unless("gone", virsh.xml("snapshot-dumpxml", { domain, snapshotname }, "domainsnapshot"));
  return (await Promise.all(names.map(read))).filter((snapshot) => snapshot !== undefined);
}

async function describe(virsh: Virsh, uuid: string, hasSnapshots: boolean): Promise<Domain> {
  const present = await virsh.xml("dumpxml", { domain: uuid }, "domain");
  const running = present.attributes.id !== undefined;
  const next = running ? [await virsh.xml("dumpxml", { domain: uuid, inactive: true }, "domain")] : [];
  const snapshots = hasSnapshots ? await snapshotsOf(virsh, uuid) : [];
  const parts = [present, ...next, ...snapshots].flatMap((document) => subtree(document, PROSE));
  const named = (wanted: string): Element[] => parts.filter(({ name }) => name === wanted);
  const values = (attribute: string, among = parts): string[] =>
    among.flatMap(({ attributes }) => attributes[attribute] ?? []);
  const disks = select(present, "devices/disk");
  const inUse = new Set<Source>(running ? disks.flatMap(sourceOf) : []);
  return {
    id: textAt(present, "name"),
    uuid,
    running,
    sources: parts.flatMap(sourcesIn),
    disks: disks.filter((disk) => select(disk, "readonly").length === 0).flatMap(sourceOf),
    overlays: named("disk")
      .flatMap(openEndOf)
      .filter((source) => !inUse.has(source)),
    folders: named("filesystem").flatMap((share) => plain(attributesAt(share, "source").dir ?? "")),
    nvram: plain(textAt(present, "os/nvram")),
    networks: values("network"),
    bridges: [
      ...values("bridge"),
      ...named("interface").flatMap((nic) => attributesAt(nic, "source").dev ?? []),
      ...values("value").flatMap((argument) => /\bbr=([^,]+)/.exec(argument)?.[1] ?? []),
    ],
    macs: values("address", named("mac")),
    plugs: running ? values("network", select(present, "devices/interface/source")) : [],
  };
}

/** Every domain of the host, since any of them may use something of the cluster. */
export const listDomains = perDiscovery(async ({ virsh }: Context): Promise<Domain[]> => {
  const list = (flags = {}): Promise<string[]> => virsh.uuids("list", { all: true, ...flags });
  const [uuids, withSnapshots] = await Promise.all([list(), list({ "with-snapshot": true })]);
  const snapshotted = new Set(withSnapshots);
  const domains = await Promise.all(uuids.map((uuid) => unless("gone", describe(virsh, uuid, snapshotted.has(uuid)))));
  // virsh words every failed look-up of a domain alike, so only a second listing shows that one is gone.
  const missing = new Set(uuids.filter((_, index) => !domains[index]));
  const unread = missing.size > 0 && (await list()).find((uuid) => missing.has(uuid));
  if (unread) throw new CloudError("fatal", `domain ${unread} is listed, but could not be read`);
  return domains.filter((domain) => domain !== undefined);
});

export function holdersByMac(domains: readonly Domain[]): (mac: string | undefined) => readonly Domain[] {
  return groupBy(domains, ({ macs }) => macs);
}
