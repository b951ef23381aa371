import { unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { inParallel } from "../../../engine/parallel.js";
import { oneOf } from "../../shared/amounts.js";
import { ifListed } from "../../shared/listing.js";
import { type OpenStackKind, refs } from "../context.js";
import { PORTS, type Port, ports } from "../listings/ports.js";
import { interfacesFor } from "../listings/routing.js";
import { flavorNames, liveServers, SERVERS, servers } from "../listings/servers.js";
import { withoutSlash } from "../ownership/items.js";
import { markPartsOfServer } from "./mark-parts.js";

/** Any other status, such as BUILD, REBOOT or MIGRATING, is that of a live server. */
const STOPPED = ["SHUTOFF", "SUSPENDED", "SHELVED", "SHELVED_OFFLOADED", "ERROR"];

/** Nova deletes the ports that it made, and nothing shows which those are. One that nobody has marked may go. */
const isWorthSparing = (port: Port): boolean => port.entry.claims.length > 0 || port.tags.length > 0;

export const serverKind: OpenStackKind = {
  name: "nova:server",
  role: "machine",
  mayUse: ["neutron:port", "neutron:trunk", "cinder:volume", "glance:image", "nova:server-group"],
  async list(context) {
    const [all, allPorts, interfacesOf] = await Promise.all([
      servers(context),
      ifListed(ports(context)),
      ifListed(interfacesFor(context)),
    ]);
    const flavors = all.some(({ ours }) => ours) ? await flavorNames(context) : undefined;
    const portsOf = groupBy(allPorts ?? [], (port) => port.device_id);
    return all.map(({ entry, ours, id, status, locked, image, volumes, leaving, flavor }) => {
      const own = allPorts && portsOf(id);
      // Where the ports are unknown, one stands for them all, so that their failed listing holds the server.
      const spared = own?.filter(isWorthSparing).map((port) => port.id) ?? ["unknown"];
      const cascade = volumes.filter((volume) => volume.delete_on_termination).map((volume) => volume.id);
      return {
        ...entry,
        state: leaving ? "deleting" : undefined,
        running: !STOPPED.includes(status),
        // One that is stopped still holds its place on a host.
        usage: status === "SHELVED_OFFLOADED" ? undefined : oneOf(flavors?.get(flavor?.id ?? "") ?? flavor?.id),
        protection: locked ? "a lock" : undefined,
        uses: [...refs("glance:image", image), ...(interfacesOf?.(own?.flatMap((port) => port.fixed_ips) ?? []) ?? [])],
        takes: ours ? [...refs("cinder:volume", ...cascade), ...refs("neutron:port", ...spared)] : [],
        mayTake: refs("neutron:port", ...(own ?? []).filter((port) => !isWorthSparing(port)).map((port) => port.id)),
      };
    });
  },
  async remove(context, { id }) {
    await markPartsOfServer(context, id);
    await context.client.delete(SERVERS, id);
  },
  async poll(context) {
    return (await liveServers(context)).map(({ id, status, fault, "OS-EXT-STS:task_state": task }) =>
      status === "ERROR" && !task
        ? { id, failed: `Nova could not delete it: ${fault?.message || "it is in ERROR"}` }
        : { id, status: task || status },
    );
  },
  // A request that a compute host lost is not repeated by Nova.
  urge: ({ client }, lingering) => inParallel(lingering, ({ id }) => unless("gone", client.delete(SERVERS, id))),
  addTag: ({ client }, { id }, key, value) =>
    client.send("POST", SERVERS, { at: [id, "metadata"], body: { metadata: { [withoutSlash(key)]: value } } }),
  unprotect: ({ client }, { id }) => client.send("POST", SERVERS, { at: [id, "action"], body: { unlock: null } }),
  async spare(context, { id }, survivors) {
    const { client } = context;
    await markPartsOfServer(context, id);
    for (const survivor of survivors) {
      if (survivor.kind === "cinder:volume") {
        const body = { volumeAttachment: { volumeId: survivor.id, delete_on_termination: false } };
        const at = [id, "os-volume_attachments", survivor.id];
        await client.send("PUT", { ...SERVERS, versions: ["2.85"] }, { at, body });
      } else if (await ifListed(ports(context))) {
        // Nova finds the ports to delete by their device.
        await client.send("PUT", PORTS, { at: [survivor.id], body: { port: { device_id: "", device_owner: "" } } });
      }
    }
  },
};
