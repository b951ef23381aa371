/** The disks of every VM and template, and which of them are its own. */
import { perDiscovery } from "../../../engine/discovery.js";
import { except, groupBy, pluck } from "../../../engine/lists.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import { typeOf } from "../client/faults.js";
import { type Query, readEach } from "../client/properties.js";
import { type Context, everywhere, FOLDER } from "../context.js";
import { type Entity, inventoryOf } from "./inventory.js";
import { memory } from "./memory.js";

export interface Disk {
  /** What names it in a request to detach it, in the order of the schema. */
  readonly device: Readonly<Record<"key" | "controllerKey" | "unitNumber" | "capacityInKB", string | undefined>>;
  /** `[datastore] folder/name.vmdk`, and then the files that it rests on. */
  readonly files: readonly string[];
  /** Those of `files` that go with the VM. */
  readonly ownFiles: readonly string[];
  /** Its ID as a volume. */
  readonly volume?: string;
}

export interface Hardware {
  readonly key: string;
  readonly version: string;
  /** A VM that is being made, or whose datastore is away, shows no configuration. */
  readonly readable: boolean;
  readonly hasSnapshots: boolean;
  readonly disks: readonly Disk[];
}

const folderOf = (file: string): string => /^(.*)\//.exec(file)?.[1] ?? "";

function chainOf(backing: Element | undefined): string[] {
  return backing ? [textAt(backing, "fileName"), ...chainOf(select(backing, "parent")[0])] : [];
}

/** On another datastore, vCenter puts a VM's disk in a folder of the VM's name. */
const isOwn = (file: string, name: string, home: string): boolean =>
  !file.includes("-dynamic-pvc-") && ((home !== "" && folderOf(file) === home) || folderOf(file).endsWith(`] ${name}`));

function diskOf(device: Element, name: string, home: string): Disk {
  const text = (path: string): string | undefined => textAt(device, path) || undefined;
  const [volume, files] = [text("vDiskId/id"), chainOf(select(device, "backing")[0])];
  return {
    device: {
      key: text("key"),
      controllerKey: text("controllerKey"),
      unitNumber: text("unitNumber"),
      capacityInKB: text("capacityInKB") ?? "0",
    },
    files,
    ownFiles: volume ? [] : files.filter((file) => isOwn(file, name, home)),
    volume,
  };
}

const HARDWARE: Query<Hardware> = {
  paths: {
    VirtualMachine: ["name", "config.changeVersion", "config.files.vmPathName", "config.hardware.device", "snapshot"],
  },
  pageSize: 50,
  read(vm) {
    const home = vm.text("config.files.vmPathName");
    const devices = vm.value("config.hardware.device")?.children ?? [];
    return {
      key: vm.key,
      version: vm.text("config.changeVersion"),
      readable: home !== "",
      hasSnapshots: (vm.value("snapshot")?.children.length ?? 0) > 0,
      disks: devices
        .filter((device) => typeOf(device) === "VirtualDisk")
        .map((device) => diskOf(device, vm.text("name"), folderOf(home))),
    };
  },
};

/** Those that must be detached before the VM goes. A linked clone writes to a file of its own, so its disk is not one. */
export const foreignDisks = ({ disks }: Hardware): Disk[] =>
  disks.filter(({ files: [file = ""], ownFiles }) => !ownFiles.includes(file));

/** As it is now. Undefined if the VM has gone. */
export async function readHardware(vm: Entity): Promise<Hardware | undefined> {
  return (await readEach(vm.vCenter.vim, [vm], HARDWARE))[0];
}

const LAYOUT: Query<string[]> = {
  paths: { VirtualMachine: ["name", "config.files.vmPathName", "layoutEx.file"] },
  pageSize: 1,
  read: (vm) =>
    (vm.value("layoutEx.file")?.children ?? [])
      .filter((file) => textAt(file, "type") === "diskDescriptor")
      .map((file) => textAt(file, "name"))
      .filter((file) => !isOwn(file, vm.text("name"), folderOf(vm.text("config.files.vmPathName")))),
};

/** The foreign disks that it has no longer, but that a snapshot holds. They would go with it. */
export async function disksInSnapshots(vm: Entity, { hasSnapshots, disks }: Hardware): Promise<string[]> {
  const [files = []] = hasSnapshots ? await readEach(vm.vCenter.vim, [vm], LAYOUT) : [];
  return except(files, pluck(disks, "files").flat());
}

const known = memory<Hardware>();

export interface Disks {
  of(vm: Entity): Hardware | undefined;
  /** The other VMs that have one of its own files, attached or under a disk. */
  borrowersOf(vm: Entity): Entity[];
  usersOfVolume(id: string): readonly Entity[];
}

/** Devices are most of what a VM weighs, so they are read again only where its configuration has changed. */
export const disksOf = perDiscovery(async (context: Context): Promise<Disks> => {
  const vms = (await inventoryOf(context)).all.filter(({ kind }) => kind !== FOLDER);
  const of = ({ vCenter, key }: Entity): Hardware | undefined => known(vCenter).get(key);
  await everywhere(context, async (vCenter) => {
    const stale = vms.filter((vm) => vm.vCenter === vCenter && (!vm.version || of(vm)?.version !== vm.version));
    for (const hardware of await readEach(vCenter.vim, stale, HARDWARE)) known(vCenter).set(hardware.key, hardware);
    return [];
  });
  const disks = (vm: Entity): readonly Disk[] => of(vm)?.disks ?? [];
  const having = groupBy(vms, (vm) => disks(vm).flatMap(({ files }) => files));
  return {
    of,
    borrowersOf: (vm) =>
      [...new Set(disks(vm).flatMap(({ ownFiles }) => ownFiles.flatMap(having)))].filter(
        (other) => other !== vm && other.vCenter === vm.vCenter,
      ),
    usersOfVolume: groupBy(vms, (vm) => disks(vm).map(({ volume }) => volume)),
  };
});
