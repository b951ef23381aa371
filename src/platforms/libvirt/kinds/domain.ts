import { unless } from "../../../engine/errors.js";
import { clusterOfMachine } from "../../machine-names.js";
import { DOMAIN, type LibvirtKind } from "../context.js";
import { claimsOfName } from "../evidence.js";
import { listDomains } from "../listings/domains.js";

/** A running domain that is only undefined keeps running, and one with saved state refuses without the flags. */
export const domains: LibvirtKind<{ uuid: string; sharesNvram: boolean }> = {
  name: DOMAIN,
  role: "machine",
  async list(context) {
    const all = await listDomains(context);
    return all.map(({ id, uuid, running, nvram }) => {
      const cluster = clusterOfMachine(id);
      const claims = claimsOfName(context, cluster, id);
      const outlivesBootstrap = cluster !== undefined && claims.length === 0;
      const sharesNvram = all.some((other) => other.uuid !== uuid && other.paths.includes(nvram));
      const keep = outlivesBootstrap ? "a node of the cluster" : undefined;
      return { id, name: id, claims, running, keep, data: { uuid, sharesNvram } };
    });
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
