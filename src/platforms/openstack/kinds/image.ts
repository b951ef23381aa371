import * as z from "zod";
import { unless } from "../../../engine/errors.js";
import type { Client } from "../client/client.js";
import { sample } from "../client/catalog.js";
import { confirmWrite, read } from "../client/http.js";
import { listAny, mapEach } from "../client/pages.js";
import type { OpenStackKind } from "../context.js";
import { date, id, many, text, texts } from "../inventory/fields.js";
import { pairsOf } from "../owner.js";

const IMAGES = {
  service: "glance",
  path: "images",
  key: "images",
  query: { limit: "1000" },
  item: z.object({
    id,
    name: text,
    owner: text,
    visibility: text,
    tags: texts,
    created_at: date,
    protected: z.boolean().optional(),
  }),
} as const;

const members = z.object({ members: many(z.object({ member_id: text, status: text })) });

/** The servers of another project cannot be seen, so that it has accepted the image must stand for them. */
async function acceptance(client: Client, id: string): Promise<string | undefined> {
  const reply = await unless(["gone", "denied"], client.send("GET", IMAGES, { at: [id, "members"] }));
  const accepted = reply ? read(members, reply).members.filter(({ status }) => status === "accepted") : [];
  if (accepted.length === 0) return undefined;
  const projects = sample(accepted.map((member) => member.member_id));
  return `it is shared with project ${projects}, which has accepted it; end that with openstack image remove project, then run again`;
}

/** The machines' image is tagged. That of the bootstrap's Ignition data may have only its name. */
export const image: OpenStackKind = {
  name: "glance:image",
  async list({ client, owner }) {
    const own = { owner: client.project.id };
    return mapEach(await listAny(client, IMAGES, [own, { ...own, os_hidden: "true" }]), async (image) => {
      const { entry, ours } = owner.describe({
        ...image,
        project: image.owner,
        createdAt: image.created_at,
        tags: pairsOf(image.tags),
        generatedFor: /^(.+)-ignition$/.exec(image.name)?.[1],
        bootstrap: { suffix: /^ignition$/ },
      });
      const mayBeShared = ours && image.visibility === "shared" && owner.scope !== "survey";
      const obstacle = mayBeShared ? await acceptance(client, image.id) : undefined;
      return { ...entry, obstacle, protection: image.protected ? "deletion protection" : undefined };
    });
  },
  remove: ({ client }, { id }) => client.delete(IMAGES, id),
  unprotect: ({ client }, { id }) =>
    client.send("PATCH", IMAGES, {
      at: [id],
      headers: { "content-type": "application/openstack-images-v2.1-json-patch" },
      body: [{ op: "replace", path: "/protected", value: false }],
      check: (reply) => confirmWrite(reply, "protected"),
    }),
};
