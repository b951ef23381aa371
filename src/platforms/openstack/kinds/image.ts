import * as z from "zod";
import { listAny } from "../client/pages.js";
import type { OpenStackKind } from "../context.js";
import { date, id, text, texts } from "../inventory/fields.js";
import { pairsOf } from "../owner.js";

const IMAGES = {
  service: "glance",
  path: "images",
  key: "images",
  query: { limit: "1000" },
  item: z.object({ id, name: text, owner: text, tags: texts, created_at: date, protected: z.boolean().optional() }),
} as const;

/** The machines' image is tagged. That of the bootstrap's Ignition data may have only its name. */
export const image: OpenStackKind = {
  name: "glance:image",
  async list({ client, owner }) {
    const own = { owner: client.project.id };
    return (await listAny(client, IMAGES, [own, { ...own, os_hidden: "true" }])).map((image) => {
      const { entry } = owner.describe({
        ...image,
        project: image.owner,
        createdAt: image.created_at,
        tags: pairsOf(image.tags),
        generatedFor: /^(.+)-ignition$/.exec(image.name)?.[1],
        bootstrap: { suffix: /^ignition$/ },
      });
      return { ...entry, protection: image.protected ? "deletion protection" : undefined };
    });
  },
  remove: ({ client }, { id }) => client.delete(IMAGES, id),
  unprotect: ({ client }, { id }) =>
    client.send("PATCH", IMAGES, {
      at: [id],
      headers: { "content-type": "application/openstack-images-v2.1-json-patch" },
      body: [{ op: "replace", path: "/protected", value: false }],
    }),
};
