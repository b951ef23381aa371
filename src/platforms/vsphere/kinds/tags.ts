/** The cluster's tag and its category. They go last, since the machines and the folders are found through them. */
import { refs } from "../../shared/listing.js";
import { RANDOM_END } from "../../shared/names.js";
import { CATEGORY, FOLDER, TAG, type Thing, type VSphereKind, vCenterOf } from "../context.js";
import { refTo } from "../listings/inventory.js";
import { markingsOf, type Tag } from "../listings/tags.js";
import { asTags, claimOf, estateOf, pairOf } from "../ownership/index.js";
import type { Witness } from "../ownership/untagged.js";

const linesOf = ({ description }: Tag): string[] => description.split(/\r?\n/).filter((line) => line.trim());

/** Its own tags are the lines of its description. A tag for each date would outlive the cluster. */
export const tagKind: VSphereKind<Tag & Witness> = {
  name: TAG,
  category: "other",
  role: "last",
  async list(context) {
    const [markings, estate] = await Promise.all([markingsOf(context), estateOf(context)]);
    const running = estate.all.filter((vm) => vm.running);
    return markings.flatMap(({ cluster, category, tags, own, attached }) =>
      tags.map((tag) => {
        const found = { id: tag.id, name: tag.name, claims: [], uses: refs(CATEGORY, category.id), data: tag };
        if (tag !== own) return found;
        // A datastore, or the top folder of a datacenter, only loses the tag.
        const bearers = attached
          .flatMap(({ key }) => estate.find(tag, key) ?? [])
          .filter(({ kind, parent }) => kind !== FOLDER || parent?.type === "Folder");
        return {
          ...found,
          claims: [claimOf(context, { cluster, evidence: `named ${cluster}, in the category ${category.name}` })],
          ...asTags(linesOf(tag).map(pairOf)),
          neededBy: bearers.map(refTo),
          data: { ...tag, untagged: running.find(({ name }) => estate.fitOf(name) === cluster) },
        };
      }),
    );
  },
  remove: (_, { data: { vCenter, key: id } }) =>
    vCenter.tagging.write({ method: "DELETE", collection: "tag", id, privilege: "InventoryService.Tagging.DeleteTag" }),
  addTag(context, { data: tag }, key, value) {
    const lines = [...linesOf(tag).filter((line) => pairOf(line)[0] !== key), `${key}=${value}`];
    const body = { update_spec: { description: lines.join("\n") } };
    const privilege = "InventoryService.Tagging.EditTag";
    return vCenterOf(context, tag).tagging.write({ method: "PATCH", collection: "tag", id: tag.key, body, privilege });
  },
};

/** Its deletion takes its tags along, so any other tag in it holds it. */
export const categoryKind: VSphereKind<Thing> = {
  name: CATEGORY,
  category: "other",
  role: "last",
  async list(context) {
    return (await markingsOf(context)).map(({ cluster, category, tags, own }) => {
      const { id, name } = category;
      // The user's openshift-region and openshift-zone have such names too.
      const empty = tags.length === 0 && (RANDOM_END.test(cluster) || cluster === context.cluster);
      const claims = own || empty ? [claimOf(context, { cluster, evidence: `named ${name}` })] : [];
      return { id, name, claims, usedBy: refs(TAG, ...tags.map((tag) => tag.id)), data: category };
    });
  },
  remove(_, { data: { vCenter, key: id } }) {
    const privilege = "InventoryService.Tagging.DeleteCategory";
    return vCenter.tagging.write({ method: "DELETE", collection: "category", id, privilege });
  },
};
