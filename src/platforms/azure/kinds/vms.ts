/** VMs, and what is attached to them. A VM's deletion takes along what has `deleteOption: Delete`. */
import * as z from "zod";
import { CloudError, ifAnswered } from "../../../engine/errors.js";
import { pluck } from "../../../engine/lists.js";
import { keyOf } from "../../../engine/model.js";
import { ifListed, orNone } from "../../shared/listing.js";
import type { AzureKind, Context } from "../context.js";
import { at, textsAt } from "../../shared/json.js";
import { BODY } from "../listings/body.js";
import { type Item, itemsOf } from "../listings/items.js";
import { partsOf, wholeOf } from "../listings/paths.js";
import { ADDRESS, attachmentsOf, DISK, NIC, type ResourceType, typeNamed, VM } from "../listings/types.js";
import { refsTo, refTo } from "../listings/users.js";
import { change } from "./deletion.js";
import { mention, ownOf, refined } from "./resources.js";

const POWER = z
  .looseObject({ id: z.string() })
  .transform((body) =>
    textsAt(body, "properties.instanceView.statuses.code").includes("PowerState/running") ? body.id.toLowerCase() : "",
  );

/** Only a survey asks, since only the list of the whole subscription says. */
async function runningOf({ arm, root, target }: Context): Promise<Set<string> | undefined> {
  const address = { ...VM, path: `${root}/providers/${VM.type}`, query: { statusOnly: "true" } };
  const paths = target ? undefined : await ifAnswered(arm.list(address, POWER));
  return paths && new Set(paths);
}

export const vmKind: AzureKind<Item> = {
  ...refined(VM, async (context, vms) => {
    const [running, addresses, nics] = await Promise.all([
      runningOf(context),
      ifListed(itemsOf(context, ADDRESS)),
      orNone(itemsOf(context, NIC)),
    ]);
    // While the addresses are not listed, any of them may go with its VM.
    const bound = addresses
      ? addresses.flatMap(({ path, goesWithVm, usedBy: [user] = [] }) =>
          goesWithVm && user ? { path, nic: wholeOf(user) } : [],
        )
      : nics.flatMap(({ path: nic, uses = [] }) => uses.map((path) => ({ path, nic })));
    return vms.map((vm) => {
      const { path, uses = [], takes = [] } = vm.data;
      const own = bound.filter(({ nic }) => uses.includes(nic));
      const isOn = running?.has(path);
      return {
        ...vm,
        takes: refsTo(context, [...takes, ...pluck(own, "path")]),
        running: isOn,
        usage: isOn === false ? undefined : vm.usage,
      };
    });
  }),
  role: "machine",
  async spare(context, { data: vm }, survivors) {
    const address = survivors.find(({ kind }) => kind === ADDRESS.kind);
    if (address)
      throw new CloudError(
        "fatal",
        `its deletion would take ${address.id} along; set that one's deleteOption to Detach, then run again`,
      );
    const { id, properties } = await context.arm.get(vm, BODY);
    const wanted = survivors.map(keyOf);
    for (const { path, holder } of attachmentsOf(properties))
      if (holder && wanted.includes(keyOf(refTo(context, path)))) Object.assign(holder, { deleteOption: "Detach" });
    const storageProfile = {
      osDisk: at(properties, "storageProfile.osDisk")[0],
      dataDisks: at(properties, "storageProfile.dataDisks"),
    };
    const networkProfile = { networkInterfaces: at(properties, "networkProfile.networkInterfaces") };
    await change(
      context,
      { ...vm, path: id },
      { method: "PATCH", body: { properties: { storageProfile, networkProfile } } },
    );
  },
};

/** With those that the cluster's VMs have from other groups, such as the disks of a StorageClass that names one. */
const attachedKind = (of: ResourceType): AzureKind<Item> =>
  refined(of, async (context, found) => {
    const attached = (await orNone(ownOf(context, VM))).flatMap(({ id, name, data: { uses = [] } }) =>
      uses
        .filter((path) => typeNamed(partsOf(path).type) === of)
        .map((path) => ({ path, name, to: [{ kind: VM.kind, id }] })),
    );
    const foreign = attached.map(({ path, name, to }) => {
      const reason = `${name} has it attached, but nothing proves it the cluster's; az resource delete --ids ${path} removes it`;
      return mention(context, of, path, { reason, to });
    });
    const relationOf = new Map(foreign.map(({ id, related }) => [id, related]));
    // Of two with one ID, the later counts.
    return [...foreign, ...found.map((one) => ({ ...one, related: one.related ?? relationOf.get(one.id) }))];
  });

export const [diskKind, nicKind] = [attachedKind(DISK), attachedKind(NIC)];
