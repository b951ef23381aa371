/** Every VM, template and folder, without their devices. */
import { perDiscovery } from "../../../engine/discovery.js";
import type { Ref } from "../../../engine/model.js";
import { type Content, listAll, type Query } from "../client/properties.js";
import { type MoRef, refOf } from "../client/soap.js";
import { type Context, everywhere, FOLDER, TEMPLATE, type Thing, thingIn, VM } from "../context.js";

interface Facts extends MoRef {
  readonly name: string;
  readonly kind: typeof VM | typeof TEMPLATE | typeof FOLDER;
  readonly parent?: MoRef;
  readonly children: readonly MoRef[];
  readonly running: boolean;
  readonly createdAt?: Date;
  /** It changes whenever the VM's configuration does. */
  readonly version: string;
  /** "4cpu-16GiB" */
  readonly size: string;
}

export interface Entity extends Facts, Thing {}

export const childrenOf = (folder: Content): MoRef[] => folder.value("childEntity")?.children.map(refOf) ?? [];

const ENTITIES: Query<Facts> = {
  paths: {
    VirtualMachine: [
      "name",
      "parent",
      "runtime.powerState",
      "runtime.bootTime",
      "config.template",
      "config.createDate",
      "config.changeVersion",
      "config.hardware.numCPU",
      "config.hardware.memoryMB",
    ],
    Folder: ["name", "parent", "childEntity"],
  },
  pageSize: 250,
  read(content) {
    const { type, key } = content;
    const text = (path: string): string => content.text(path);
    const parent = content.value("parent");
    // A clone may bear its template's date, and vCenter gives 1970 where it has none.
    const time = Math.max(...["config.createDate", "runtime.bootTime"].map((path) => Date.parse(text(path)) || 0));
    return {
      type,
      key,
      name: text("name"),
      kind: type !== "VirtualMachine" ? FOLDER : text("config.template") === "true" ? TEMPLATE : VM,
      parent: parent && refOf(parent),
      children: childrenOf(content),
      // A suspended one gives up no disk until it is off.
      running: ["poweredOn", "suspended"].includes(text("runtime.powerState")),
      createdAt: time > 0 ? new Date(time) : undefined,
      version: text("config.changeVersion"),
      size: `${text("config.hardware.numCPU")}cpu-${Number(text("config.hardware.memoryMB")) / 1024}GiB`,
    };
  },
};

export interface Inventory {
  readonly all: readonly Entity[];
  /** The entity with this key in the vCenter of `near`. */
  find(near: Pick<Thing, "vCenter">, key: string | undefined): Entity | undefined;
}

export const inventoryOf = perDiscovery(async (context: Context): Promise<Inventory> => {
  const all = await everywhere(context, async (vCenter) =>
    (await listAll(vCenter.vim, ENTITIES)).map((facts) => ({ ...facts, ...thingIn(vCenter, facts.key, facts.name) })),
  );
  const byID = new Map(all.map((entity) => [entity.id, entity]));
  return { all, find: ({ vCenter }, key = "") => byID.get(thingIn(vCenter, key, "").id) };
});

export const refTo = ({ kind, id }: Entity): Ref => ({ kind, id });
