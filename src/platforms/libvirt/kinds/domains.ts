import { unless } from "../../../engine/errors.js";
import { groupBy } from "../../../engine/lists.js";
import { oneOf } from "../../shared/amounts.js";
import { DOMAIN, type LibvirtKind } from "../context.js";
import { claimsOfName, lookAlike } from "../ownership/index.js";
import { machinesOf } from "../ownership/machines.js";

/** A running domain that is only undefined keeps running, and one with saved state refuses without the flags. */
export const domainKind: LibvirtKind<{ uuid: string; sharesNvram: boolean }> = {
  name: DOMAIN,
  role: "machine",
  async list(context) {
    const all = await machinesOf(context);
    const naming = groupBy(all, ({ domain }) => domain.sources.filter((source) => typeof source === "string"));
    return Promise.all(
      all.map(async ({ domain: { id, uuid, running, nvram }, cluster, evidence }) => {
        const claims = await claimsOfName(context, cluster, id, evidence);
        const outlivesBootstrap = cluster !== undefined && cluster === context.cluster && claims.length === 0;
        return {
          id,
          name: id,
          claims,
          running,
          usage: running ? oneOf() : undefined,
          keep: outlivesBootstrap ? "a node of the cluster" : undefined,
          related: claims.length > 0 ? undefined : await lookAlike(context, id, "virsh undefine"),
          data: { uuid, sharesNvram: naming(nvram).length > 1 },
        };
      }),
    );
  },
  async remove({ virsh }, { data }) {
    const domain = data.uuid;
    await unless("gone", virsh.write("destroy", { domain }));
    await virsh.write("undefine", {
      domain,
      [data.sharesNvram ? "keep-nvram" : "nvram"]: true,
      "managed-save": true,
      "snapshots-metadata": true,
      "checkpoints-metadata": true,
    });
  },
};
