import * as z from "zod";
import { CloudError, unless } from "../../../engine/errors.js";
import type { Client } from "../client/client.js";
import { read, type Reply, statusError } from "../client/http.js";
import type { OpenStackKind } from "../context.js";
import { CONTAINERS, containers, forEachName, OBJECTS, pagesOfNames, pathOfObject } from "../inventory/swift.js";

/** Few enough for a slow Swift to answer in time, and for the limit of Ceph's gateway. */
const BULK_SIZE = 500;

const bulkReply = z.object({
  "Response Status": z.string(),
  "Number Deleted": z.number(),
  "Number Not Found": z.number(),
  Errors: z.array(z.tuple([z.string(), z.string()])),
});

/** A bulk delete answers 200 even when it fails. One that answers nothing is not supported. */
function check(reply: Reply): void {
  if (reply.text === "") return;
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
    if (reply.text === "") {
      const deleteOne = (name: string) => client.send("DELETE", OBJECTS, { at: pathOfObject(container, name) });
      return forEachName(names.slice(done), (name) => unless("gone", deleteOne(name)));
    }
    // It may stop early, and only its counts say so.
    const { "Number Deleted": deleted, "Number Not Found": absent } = read(bulkReply, reply);
    if (deleted + absent === 0) throw new CloudError("transient", `${reply.action} deleted nothing`);
    done += deleted + absent;
  }
}

/** Its objects go first, a page at a time, so that their number costs no memory. */
export const container: OpenStackKind = {
  name: "swift:container",
  list: async (context) => (await containers(context)).map(({ entry }) => entry),
  async remove({ client }, { id }) {
    for await (const names of pagesOfNames(client, id)) await deleteObjects(client, id, names);
    await client.delete(CONTAINERS, id);
  },
};
