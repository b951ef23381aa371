/** Filestore's instances and their backups. One kind has both, since one API is on or off for both. */
import { perDiscovery } from "../../../engine/discovery.js";
import { isClass, CloudError } from "../../../engine/errors.js";
import { GIB, holding } from "../../shared/amounts.js";
import { dateAt, textAt, textsAt } from "../../shared/json.js";
import type { Json } from "../client/api.js";
import { change } from "../client/operations.js";
import { type Context, type Found, type GcpKind, type Owned, PATIENCE_MS } from "../context.js";
import { lastOf, refsTo } from "../listings/compute.js";
import { asLabel, asTags, claimsOf, labelsOf } from "../ownership/labels.js";
import { type Deletable, poll, remove } from "./deletion.js";

const KIND = "gcp:filestore";

type Share = Owned & Deletable;

function describe(context: Context, collection: "instances" | "backups", body: Json): Found<Share> {
  const { project } = context;
  const [path = "", labels] = [textAt(body, "name"), labelsOf(body)];
  const networks = textsAt(body, "networks.network").map((one) =>
    one.includes("/") ? one : `projects/${project}/global/networks/${one}`,
  );
  return {
    id: path.split("/").slice(3).join("/"),
    name: lastOf(path),
    aliases: [lastOf(path)],
    claims: claimsOf(context, labels),
    ...asTags(labels),
    ...holding(Number(textAt(body, "fileShares.capacityGb", "capacityGb")) * GIB || undefined, textAt(body, "tier")),
    uses: refsTo(context, networks),
    state: body.state === "DELETING" ? "deleting" : undefined,
    protection: body.deletionProtectionEnabled ? "deletion protection" : undefined,
    backup: collection === "backups" ? "a backup of Filestore's" : undefined,
    createdAt: dateAt(body, "createTime"),
    data: { project, path, methods: `file.${collection}`, permissions: [`file.${collection}.delete`] },
  };
}

export const sharesOf = perDiscovery(async (context: Context): Promise<Found<Share>[]> => {
  const { api, project, runtime } = context;
  const lists = (["instances", "backups"] as const).map((collection) =>
    api.list(
      { id: `file.${collection}.list`, path: `projects/${project}/locations/-/${collection}` },
      collection,
      (body) => describe(context, collection, body),
    ),
  );
  try {
    return (await Promise.all(lists)).flat();
  } catch (error) {
    if (!isClass(error, "denied")) throw error;
    throw new CloudError(
      "denied",
      `${error.message}. If the cluster has used no Filestore, give ${runtime.optionName("skipKinds")} ${KIND}`,
    );
  }
});

const update = ({ api, runtime }: Context, { path, methods }: Share, updateMask: string, body: object): Promise<void> =>
  change(api, runtime, { id: `${methods}.patch`, method: "PATCH", path, query: { updateMask }, body });

export const filestoreKind: GcpKind<Share> = {
  name: KIND,
  patienceMs: PATIENCE_MS,
  list: sharesOf,
  // Its snapshots cannot exist without it.
  remove: (context, { data }) => remove(context, data, data.methods === "file.instances" ? { force: "true" } : {}),
  poll: (context, resources) => poll(context, resources, (share) => share),
  unprotect: (context, { data }) =>
    update(context, data, "deletion_protection_enabled", { deletionProtectionEnabled: false }),
  async addTag(context, { data }, key, value) {
    const labels = labelsOf(await context.api.send({ id: `${data.methods}.get`, path: data.path }));
    await update(context, data, "labels", { labels: { ...labels, ...asLabel(key, value) } });
  },
};
