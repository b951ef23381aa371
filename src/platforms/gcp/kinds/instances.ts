/** Instances and their disks. An instance takes along each disk that has `autoDelete`. */
import { keyOf } from "../../../engine/model.js";
import { oneOf } from "../../shared/amounts.js";
import { at, textAt } from "../../shared/json.js";
import { orNone, refs } from "../../shared/listing.js";
import { change, pathOf } from "../client/operations.js";
import { ACCOUNT, type GcpKind } from "../context.js";
import { type Item, refsTo, refTo } from "../listings/compute.js";
import { DISK, IMAGE, INSTANCE } from "../listings/types.js";
import { doubt } from "../ownership/index.js";
import { isOurs, marksIn } from "../ownership/labels.js";
import { isMachineOf } from "../ownership/names.js";
import { describedOf, kindOf } from "./compute.js";

export const instanceKind: GcpKind<Item> = {
  ...kindOf(INSTANCE, async (context, all) =>
    all.map((found) => {
      const { takes, accounts, running, size, isProtected } = found.data;
      return {
        ...found,
        takes: refsTo(context, takes),
        needs: refs(ACCOUNT, ...accounts),
        protection: isProtected ? "deletion protection" : undefined,
        running,
        usage: running ? oneOf(size) : undefined,
      };
    }),
  ),
  role: "machine",
  unprotect({ api, runtime }, { data: { path } }) {
    const query = { deletionProtection: "false" };
    return change(api, runtime, {
      id: "compute.instances.setDeletionProtection",
      method: "POST",
      path: `${path}/setDeletionProtection`,
      query,
    });
  },
  async spare(context, { data: { path } }, survivors) {
    const { api, runtime } = context;
    const wanted = survivors.map(keyOf);
    for (const disk of at(await api.send({ id: "compute.instances.get", path }), "disks")) {
      if (!at(disk, "autoDelete")[0] || !wanted.includes(keyOf(refTo(context, pathOf(textAt(disk, "source") ?? "")))))
        continue;
      const query = { autoDelete: "false", deviceName: textAt(disk, "deviceName") };
      await change(api, runtime, {
        id: "compute.instances.setDiskAutoDelete",
        method: "POST",
        path: `${path}/setDiskAutoDelete`,
        query,
      });
    }
  },
};

export const diskKind = kindOf(DISK, async (context, all) => {
  const described = await orNone(describedOf(context, INSTANCE));
  const boot = new Set(described.map(({ data }) => data.bootDisk));
  const own = new Map(described.filter(isOurs).map(({ data }) => [data.path, data]));
  return all.map((found) => {
    const { path, name, users, labels } = found.data;
    const user = users.map((one) => own.get(one)).find(Boolean);
    const unmarked = user && !found.related && marksIn(labels).length === 0;
    const related = unmarked
      ? doubt(found.data, `${user.name} has it attached, but it has no mark`, [refTo(context, user.path)]).related
      : found.related;
    return { ...found, related, bootDisk: boot.has(path) || isMachineOf(name, context.target?.infraID ?? "") };
  });
});

/** The installer's image holds only the system. */
export const imageKind = kindOf(IMAGE, async (_, all) =>
  all.map((found) => ({ ...found, bootDisk: !found.data.source })),
);
