import * as z from "zod";
import { unless } from "../../../engine/errors.js";
import type { Resource } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { holding } from "../../shared/amounts.js";
import { sample } from "../client/config.js";
import { confirmWrite, read } from "../client/http.js";
import { listAny } from "../client/pages.js";
import { type Context, type OpenStackKind, refs } from "../context.js";
import { date, id, many, text, texts } from "../listings/fields.js";
import { tagByUrl } from "../listings/neutron.js";
import { unlessRefused } from "../listings/optional.js";
import { pairsOf } from "../ownership/items.js";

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
    instance_uuid: text,
    size: z.number().nullish().catch(undefined),
  }),
} as const;

const members = z.object({ members: many(z.object({ member_id: text, status: text })) });

/** The servers of another project cannot be seen, so that it has accepted the image must stand for them. */
async function acceptance(context: Context, id: string): Promise<string | undefined> {
  const listing = unless("gone", context.client.send("GET", IMAGES, { at: [id, "members"] })).then((reply) =>
    reply ? read(members, reply).members : [],
  );
  const loss = "Another project that uses an image of the cluster would go unseen";
  const all = await unlessRefused(context, loss, listing);
  const accepted = all.filter(({ status }) => status === "accepted");
  if (accepted.length === 0) return undefined;
  const projects = sample(accepted.map((member) => member.member_id));
  return `it is shared with project ${projects}, which has accepted it; end that with openstack image remove project, then run again`;
}

/** Nova notes the server that it made an image from, and Velero names one after its volume. */
function copyOf({ id, name, instance_uuid }: z.output<typeof IMAGES.item>): Resource["related"] {
  const to = [...refs("nova:server", instance_uuid), ...refs("cinder:volume", /^(.+)\.image\.\d+$/.exec(name)?.[1])];
  return { reason: `a copy of a machine or volume of the cluster; to remove it: openstack image delete ${id}`, to };
}

/** The machines' image is tagged. That of the bootstrap's Ignition data may have only its name. */
export const imageKind: OpenStackKind = {
  name: "glance:image",
  async list(context) {
    const { client, ownership } = context;
    const own = { owner: client.project.id };
    return inParallel(await listAny(client, IMAGES, [own, { ...own, os_hidden: "true" }]), async (image) => {
      const { entry, ours } = ownership.describe({
        ...image,
        project: image.owner,
        createdAt: image.created_at,
        tags: pairsOf(image.tags),
        generatedFor: /^(.+)-ignition$/.exec(image.name)?.[1],
        bootstrap: { suffix: /^ignition$/ },
      });
      const mayBeShared = ours && image.visibility === "shared" && ownership.scope !== "survey";
      const obstacle = mayBeShared ? await acceptance(context, image.id) : undefined;
      // Nova deletes a shelved server's image along with it.
      const shelved = image.instance_uuid && image.name.endsWith("-shelved");
      const related = shelved ? undefined : (entry.related ?? copyOf(image));
      return {
        ...entry,
        related,
        obstacle,
        ...holding(image.size ?? undefined),
        protection: image.protected ? "deletion protection" : undefined,
      };
    });
  },
  remove: ({ client }, { id }) => client.delete(IMAGES, id),
  addTag: tagByUrl(IMAGES),
  unprotect: ({ client }, { id }) =>
    client.send("PATCH", IMAGES, {
      at: [id],
      headers: { "content-type": "application/openstack-images-v2.1-json-patch" },
      body: [{ op: "replace", path: "/protected", value: false }],
      check: (reply) => confirmWrite(reply, "protected"),
    }),
};
