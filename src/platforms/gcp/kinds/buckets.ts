import { perDiscovery } from "../../../engine/discovery.js";
import { unless } from "../../../engine/errors.js";
import type { Claim } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { oneOf } from "../../shared/amounts.js";
import { at, dateAt, textAt } from "../../shared/json.js";
import { refs } from "../../shared/listing.js";
import { type Context, type Found, type GcpKind, type Owned, POOL } from "../context.js";
import { clustersOf } from "../ownership/clusters.js";
import { asLabel, asTags, claimFor, claimsOf, labelsOf } from "../ownership/labels.js";
import { looksLike } from "../ownership/names.js";

const OBJECTS_AT_ONCE = 16;
/** The registry pads its name with letters. */
const GENERATED = /^(.+)-(?:bootstrap-ignition|rhcos-image|image-registry-[a-z]+-[a-z]+\d+-[a-z]*)$/;
const PERMISSIONS = ["storage.objects.list", "storage.objects.delete", "storage.buckets.delete"];

const pathOf = (name: string): string => `b/${encodeURIComponent(name)}`;

const bucketsOf = perDiscovery(async (context: Context): Promise<Found<Owned>[]> => {
  const { api, project, target } = context;
  const clusters = await clustersOf(context);
  return api.list({ id: "storage.buckets.list", path: "b", query: { project } }, "items", (body): Found<Owned> => {
    const [name = "", labels] = [textAt(body, "name"), labelsOf(body)];
    const [, cluster = ""] = GENERATED.exec(name) ?? [];
    const pool = refs(POOL, target?.ccoctlName && name === `${target.ccoctlName}-oidc` ? target.ccoctlName : undefined);
    const unlabelled: Claim[] = clusters.has(cluster)
      ? [claimFor(context, cluster, `named ${name}`)]
      : pool.map((parent) => ({
          by: "parent",
          parent,
          evidence: `ccoctl's name for the keys of the pool ${parent.id}`,
        }));
    const marks = claimsOf(context, labels);
    const claims = marks.length > 0 ? marks : unlabelled;
    const reason = `it is named for the cluster, but has neither its label nor a generated name; gcloud storage rm --recursive gs://${name} removes it`;
    return {
      id: name,
      claims,
      ...asTags(labels),
      uses: pool,
      related: target && claims.length === 0 && looksLike(name, target.infraID) ? { reason } : undefined,
      bootDisk: /-(bootstrap-ignition|rhcos-image)$/.test(name),
      usage: oneOf(textAt(body, "storageClass")),
      createdAt: dateAt(body, "timeCreated"),
      data: { project, permissions: PERMISSIONS },
    };
  });
});

export const bucketKind: GcpKind<Owned> = {
  name: "gcp:bucket",
  mayUse: [POOL],
  list: bucketsOf,
  /** Every generation goes, a page at a time. */
  async remove({ api }, { id }) {
    const path = pathOf(id);
    const query = { versions: "true", fields: "kind,nextPageToken,items(name,generation)" };
    for await (const page of api.pages({ id: "storage.objects.list", path: `${path}/o`, query })) {
      const drop = (object: unknown): Promise<unknown> => {
        const [name = "", generation] = [textAt(object, "name"), textAt(object, "generation")];
        return unless(
          "gone",
          api.send({
            id: "storage.objects.delete",
            method: "DELETE",
            path: `${path}/o/${encodeURIComponent(name)}`,
            query: { generation },
          }),
        );
      };
      await inParallel(at(page, "items"), drop, OBJECTS_AT_ONCE);
    }
    await api.send({ id: "storage.buckets.delete", method: "DELETE", path });
  },
  addTag: ({ api }, { id }, key, value) =>
    api.send({ id: "storage.buckets.patch", method: "PATCH", path: pathOf(id), body: { labels: asLabel(key, value) } }),
};
