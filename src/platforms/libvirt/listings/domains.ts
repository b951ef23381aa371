import { posix } from "node:path";
import { perDiscovery } from "../../../engine/discovery.js";
import { CloudError, unless } from "../../../engine/errors.js";
import type { Context } from "../context.js";
import type { Virsh } from "../virsh.js";
import { attributesAt, descendants, type Element, parseXml, select, textAt } from "../xml.js";

/** A domain, with all that it uses now or will use at its next start. */
export interface Domain {
  /** Its name. */
  readonly id: string;
  readonly uuid: string;
  readonly running: boolean;
  /** Every file or folder of the host that it names: disks, backing images, Ignition data, firmware. */
  readonly paths: readonly string[];
  /** The disks that it names by pool and volume. */
  readonly volumes: readonly { readonly pool: string; readonly volume: string }[];
  /** The files of its disks that may have a backing image. */
  readonly overlays: readonly string[];
  readonly nvram: string;
  readonly networks: readonly string[];
  readonly bridges: readonly string[];
  readonly macs: readonly string[];
}

const PROSE = new Set(["name", "title", "description", "metadata"]);

/** Ignition data is passed as `-fw_cfg name=...,file=PATH`, so a path may be part of a value. */
function pathsIn({ text, attributes }: Element): string[] {
  return [text, ...Object.values(attributes)].flatMap((value = "") =>
    value.startsWith("/") ? value : (value.match(/(?<=\b(?:file|filename|path)=)\/[^,]+/g) ?? []),
  );
}

async function describe(virsh: Virsh, uuid: string): Promise<Domain> {
  const present = parseXml(await virsh.read("dumpxml", { domain: uuid }));
  const running = attributesAt(present, "domain").id !== undefined;
  const next = running ? [parseXml(await virsh.read("dumpxml", { domain: uuid, inactive: true }))] : [];
  const parts = [present, ...next]
    .flatMap((document) => select(document, "domain"))
    .flatMap(({ children }) => children.filter(({ name }) => !PROSE.has(name)))
    .flatMap((part) => [part, ...descendants(part)]);
  const values = (attribute: string): string[] => parts.flatMap(({ attributes }) => attributes[attribute] ?? []);
  return {
    id: textAt(present, "domain/name"),
    uuid,
    running,
    paths: parts.flatMap(pathsIn).map((path) => posix.normalize(path)),
    volumes: parts.flatMap(({ attributes: { pool, volume } }) => (pool && volume ? { pool, volume } : [])),
    overlays: select(present, "domain/devices/disk")
      .filter((disk) => attributesAt(disk, "driver").type === "qcow2")
      .flatMap((disk) => attributesAt(disk, "source").file ?? [])
      .map((path) => posix.normalize(path)),
    nvram: textAt(present, "domain/os/nvram"),
    networks: values("network"),
    bridges: values("bridge"),
    macs: parts.flatMap(({ name, attributes }) => (name === "mac" && attributes.address) || []),
  };
}

/** Every domain of the host, since any of them may use something of the cluster. */
export const listDomains = perDiscovery(async ({ virsh }: Context): Promise<Domain[]> => {
  const uuids = await virsh.uuids("list", "all");
  const domains = await Promise.all(uuids.map((uuid) => unless("gone", describe(virsh, uuid))));
  // virsh words every failed look-up of a domain alike, so only a second listing shows that one is gone.
  const missing = uuids.filter((_, index) => !domains[index]);
  const unread = missing.length > 0 && (await virsh.uuids("list", "all")).find((uuid) => missing.includes(uuid));
  if (unread) throw new CloudError("fatal", `domain ${unread} is listed, but could not be read`);
  return domains.filter((domain) => domain !== undefined);
});
