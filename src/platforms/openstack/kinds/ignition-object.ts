import { unless } from "../../../engine/errors.js";
import type { OpenStackKind } from "../context.js";
import { containers, OBJECTS } from "../inventory/swift.js";

const NAME = "bootstrap.ign";

/** Early installers keep the bootstrap machine's Ignition data in the cluster's container, which stays. */
export const ignitionObject: OpenStackKind<string[]> = {
  name: "swift:object",
  async list(context) {
    const own = (await containers(context)).filter(({ ofCluster }) => ofCluster);
    const found = await Promise.all(
      own.map(async ({ entry: { id, tags } }) => {
        const at = [id, NAME];
        if (!(await unless("gone", context.client.send("HEAD", OBJECTS, { at })))) return [];
        const evidence = `named ${NAME}, in a container of the cluster`;
        return [{ id: at.join("/"), tags, claims: [{ by: "us", evidence } as const], data: at }];
      }),
    );
    return found.flat();
  },
  remove: async ({ client }, { data }) => data && client.send("DELETE", OBJECTS, { at: data }),
};
