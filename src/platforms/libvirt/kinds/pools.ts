import { CloudError, unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { type LibvirtKind, POOL, refsTo, VOLUME } from "../context.js";
import { listPools, listVolumes, type Pool, volumeNames } from "../listings/storage.js";
import { usersByPath } from "../listings/users.js";
import { claimsOfBareName, hasOwnFolder, lookAlike } from "../ownership/index.js";

/** A pool is undefined last, since nothing else leads to its directory. */
export const poolKind: LibvirtKind<Pool> = {
  name: POOL,
  mayUse: [VOLUME],
  async list(context) {
    const [all, volumes, usersOf] = await Promise.all([listPools(context), listVolumes(context), usersByPath(context)]);
    const contentsOf = groupBy(volumes, ({ pool }) => pool.id);
    return Promise.all(
      all.map(async (pool) => {
        const { id, type, path } = pool;
        const claims = type === "dir" ? await claimsOfBareName(context, id) : [];
        const related = claims.length > 0 ? undefined : await lookAlike(context, id, "virsh pool-undefine");
        const usedBy = [...refsTo(VOLUME, contentsOf(id)), ...usersOf(path)];
        return { id, name: id, claims, usedBy, related, data: pool };
      }),
    );
  },
  async remove({ virsh }, { data }) {
    const pool = data.uuid;
    if ((await virsh.uuids("pool-list")).includes(pool)) {
      await virsh.write("pool-refresh", { pool });
      const [late] = await volumeNames(virsh, data);
      if (late !== undefined) throw new CloudError("inUse", `it still holds ${late}`);
      await unless("inUse", virsh.write("pool-destroy", { pool })); // a repeat finds it stopped
    }
    if (hasOwnFolder(data)) await unless("gone", virsh.write("pool-delete", { pool }));
    await virsh.write("pool-undefine", { pool });
  },
};
