/** What a vCenter does, and the simulator does not, when it carries out a task or deletes a policy. */
import { rmSync } from "node:fs";
import { each, escaped, first } from "./admin.js";

/** A `LocalizedMethodFault`. */
export const localized = (name, type, message, fields = "") =>
  `<${name}><fault xsi:type="${type}">${fields}</fault><localizedMessage>${escaped(message)}</localizedMessage></${name}>`;
export const failed = (type, message, fields?) => `<state>error</state>${localized("error", type, message, fields)}`;

export const volumeFault = (id, type, message) =>
  `<state>success</state><result xsi:type="CnsVolumeOperationBatchResult"><volumeResults><volumeId><id>${id}</id></volumeId>${localized("fault", type, message)}</volumeResults></result>`;

/** A folder takes all that is in it along, unless a VM there is running. */
async function emptyFolder(admin, key) {
  const xml = await admin.properties(["Folder", key], "childEntity");
  for (const [, type, child] of xml.matchAll(/<ManagedObjectReference [^>]*?\btype="(\w+)"[^>]*>([^<]+)/g)) {
    if (type === "Folder") await emptyFolder(admin, child);
    await admin.task("Destroy_Task", [type, child]);
  }
}

/** Each gives the `info` of a task that is refused, or nothing. */
export const BEFORE_TASK = {
  async Destroy_Task(admin, { type, on }) {
    if (type !== "Folder") return undefined;
    return emptyFolder(admin, on).catch(() =>
      failed("InvalidState", "The operation is not allowed in the current state."),
    );
  },
  async ReconfigVM_Task(admin, { type, on, body }) {
    const version = first(await admin.properties([type, on], "config.changeVersion"), "val");
    if ((first(body, "changeVersion") ?? version) === version) return undefined;
    return failed("ConcurrentAccess", "Cannot complete operation due to concurrent modification by another operation.");
  },
  async ReconfigureComputeResource_Task(admin, { type, on, body }) {
    const group = first(first(body, "groupSpec") ?? "", "removeKey");
    const named = each(await admin.properties([type, on], "configurationEx"), "vmGroupName").includes(group);
    if (first(body, "modify") === "true" && !named) return undefined;
    return failed("InvalidArgument", "A specified parameter was not correct: spec.groupSpec");
  },
  /** An update names one entity, and the others stay. */
  async CnsUpdateVolumeMetadata(admin, call) {
    const volume = (await admin.volumes()).find((xml) => first(xml, "id") === first(call.body, "id"));
    const others = (volume.match(/<entityMetadata .*?<\/entityMetadata>/gs) ?? [])
      .filter((xml) => first(xml, "entityType") !== first(call.body, "entityType"))
      .map((xml) => xml.replace(/^<[^>]*>/, '<entityMetadata xsi:type="CnsKubernetesEntityMetadata">'));
    call.body = call.body.replace("<entityMetadata", `${others.join("")}<entityMetadata`);
    delete call.headers["content-length"];
  },
  async CnsDeleteVolume(admin, { body }) {
    const [id, ...more] = each(body, "id");
    if (more.length > 0) return failed("InvalidArgument", "A specified parameter was not correct: volumeIds");
    if (!(await admin.volumes()).some((xml) => first(xml, "id") === id))
      return volumeFault(id, "NotFound", "The object or item referred to could not be found.");
    for (const vm of admin.attachments.get(id) ?? []) {
      const devices = (await admin.properties(["VirtualMachine", vm], "config.hardware.device")) ?? "";
      if (devices.includes(id)) return volumeFault(id, "ResourceInUse", "The resource 'volume' is in use.");
    }
    if (first(body, "deleteDisk") === "true")
      for (const end of [".vmdk", "-flat.vmdk"]) rmSync(admin.path(`fcd/${id}${end}`), { force: true });
    return undefined;
  },
};

/** The outcome for a policy that a volume still has. */
export async function policyRefusal(admin, body) {
  const id = first(body, "uniqueId");
  if (!(await admin.volumes()).some((xml) => first(xml, "storagePolicyId") === id)) return undefined;
  return `<profileId><uniqueId>${id}</uniqueId></profileId>${localized("fault", "PbmResourceInUse", "Resource is in use.")}`;
}
