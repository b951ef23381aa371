import { CloudError } from "../../../engine/errors.js";
import { type Query, readEach } from "../client/properties.js";
import type { MoRef } from "../client/soap.js";
import { FOLDER, thingIn, type VSphereKind } from "../context.js";
import { childrenOf, type Entity, refTo } from "../listings/inventory.js";
import { estateOf } from "../ownership/index.js";
import { describeEntity, destroyEntity } from "./entities.js";

const LOOK_ALIKE =
  "it is named for the cluster, but lacks the tag that the installer gives a folder of its own; govc object.destroy removes it, with all that is in it";

const CHILDREN: Query<MoRef[]> = { paths: { Folder: ["childEntity"] }, pageSize: 1, read: childrenOf };

/** `Destroy_Task` deletes all that is in a folder, so only an empty one is sent. */
export const folderKind: VSphereKind<Entity> = {
  name: FOLDER,
  category: "other",
  async list(context) {
    const estate = await estateOf(context);
    return estate.all
      .filter(({ kind }) => kind === FOLDER)
      .map((folder) => {
        const found = describeEntity(context, estate, folder, LOOK_ALIKE);
        if (found.claims.length === 0) return found;
        const usedBy = folder.children.map(({ type, key }) => {
          const child = estate.find(folder, key);
          return child ? refTo(child) : { kind: `vsphere:${type}`, id: thingIn(folder.vCenter, key, "").id };
        });
        return folder.parent?.type === "Folder" ? { ...found, usedBy } : { ...found, claims: [] };
      });
  },
  async remove(_, { data: folder }) {
    const [children] = await readEach(folder.vCenter.vim, [folder], CHILDREN);
    if (children?.[0]) throw new CloudError("inUse", `it holds ${children[0].key}`);
    if (children) await destroyEntity(folder);
  },
};
