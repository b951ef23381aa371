import * as z from "zod";
import { CloudError, unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { inParallel } from "../../../engine/parallel.js";
import { holding } from "../../shared/amounts.js";
import type { Client } from "../client/client.js";
import { type Reply, read, statusError } from "../client/http.js";
import { type OpenStackKind, refs } from "../context.js";
import { CONTAINERS, containers, entriesOf, guardOf, OBJECTS, pagesOfNames, pathOfObject } from "../listings/swift.js";
import { withoutSlash } from "../ownership/items.js";

/** Few enough for a slow Swift to answer in time, and for the limit of Ceph's gateway. */
const BULK_SIZE = 500;

const bulkReply = z.object({
  "Response Status": z.string(),
  "Number Deleted": z.number(),
  "Number Not Found": z.number(),
  Errors: z.array(z.tuple([z.string(), z.string()])),
});

/** A bulk delete answers 200 even when it fails. One that answers 204 is not supported. */
function check(reply: Reply): void {
  if (reply.status === 204) return;
  const { Errors, "Response Status": whole } = read(bulkReply, reply);
  const [path, status] = Errors[0] ?? ["the request", whole];
  if (!status.startsWith("2")) throw statusError(reply.action, Number.parseInt(status), `${status} for ${path}`);
}

async function deleteObjects(client: Client, container: string, names: readonly string[]): Promise<void> {
  for (let done = 0; done < names.length; ) {
    const batch = names.slice(done, done + BULK_SIZE);
    const body = batch.map((name) => [container, name].map(encodeURIComponent).join("/")).join("\n");
    const headers = { "content-type": "text/plain" };
    const reply = await client.send("POST", OBJECTS, { query: { "bulk-delete": "true" }, headers, body, check });
    if (reply.status === 204) {
      const deleteOne = (name: string) => client.send("DELETE", OBJECTS, { at: pathOfObject(container, name) });
      await inParallel(names.slice(done), (name) => unless("gone", deleteOne(name)));
      return;
    }
    // It may stop early, and only its counts say so.
    const { "Number Deleted": deleted, "Number Not Found": absent } = read(bulkReply, reply);
    if (deleted + absent === 0) throw new CloudError("transient", `${reply.action} deleted nothing`);
    done += deleted + absent;
  }
}

/** Deleting such an object only hides it behind a marker, which is one more version. */
async function deleteVersions(client: Client, container: string): Promise<void> {
  const guard = guardOf(client, "versions");
  for (let position = {}; ; ) {
    guard.visit(JSON.stringify(position));
    const versions = await entriesOf(client, [container], { versions: "", ...position });
    const last = versions.at(-1);
    if (!last) return;
    await inParallel(versions, ({ name, version_id = "null" }) => {
      const call = { at: pathOfObject(container, name), query: { "version-id": version_id } };
      return unless("gone", client.send("DELETE", OBJECTS, call));
    });
    position = { marker: last.name, version_marker: last.version_id ?? "null" };
  }
}

/** Its objects go first, a page at a time, so that their number costs no memory. */
export const containerKind: OpenStackKind<{ versioned: boolean; archive?: string }> = {
  name: "swift:container",
  async list(context) {
    const all = await containers(context);
    const archivedIn = groupBy(all, ({ archive }) => archive);
    return all.map(({ entry, archive, versioned, sizeBytes }) => {
      // The clients put the parts of a large object in a container that they name after its own.
      const whole = /^(.+)[_+]segments$/.exec(entry.id)?.[1];
      const to = refs("swift:container", whole, ...archivedIn(entry.id).map((one) => one.entry.id));
      const reason = `it holds segments or old versions of the cluster's objects; to remove it: openstack container delete --recursive NAME`;
      const related = entry.related ?? { reason, to };
      return {
        ...entry,
        related,
        ...holding(sizeBytes),
        uses: refs("swift:container", archive),
        data: { versioned, archive },
      };
    });
  },
  addTag: ({ client }, { id }, key, value) =>
    client.send("POST", CONTAINERS, { at: [id], headers: { [`x-container-meta-${withoutSlash(key)}`]: value } }),
  async remove({ client }, { id, data }) {
    // Otherwise each deletion would move a version out of the archive, or a copy into it.
    if (data?.archive)
      await client.send("POST", CONTAINERS, { at: [id], headers: { "x-remove-versions-location": "x" } });
    if (data?.versioned) await deleteVersions(client, id);
    for await (const names of pagesOfNames(client, id)) await deleteObjects(client, id, names);
    await client.delete(CONTAINERS, id);
  },
};

const NAME = "bootstrap.ign";

/** Early installers keep the bootstrap machine's Ignition data in the cluster's container, which stays. */
export const ignitionObjectKind: OpenStackKind<string[]> = {
  name: "swift:object",
  async list(context) {
    const own = (await containers(context)).filter(({ ofCluster }) => ofCluster);
    const found = await Promise.all(
      own.map(async ({ entry: { id, tags, hasTag } }) => {
        if (!(await entriesOf(context.client, [id], { prefix: NAME })).some(({ name }) => name === NAME)) return [];
        const evidence = `named ${NAME}, in a container of the cluster`;
        return [{ id: `${id}/${NAME}`, tags, hasTag, claims: [{ by: "us", evidence } as const], data: [id, NAME] }];
      }),
    );
    return found.flat();
  },
  remove: async ({ client }, { data }) => data && client.send("DELETE", OBJECTS, { at: data }),
};
