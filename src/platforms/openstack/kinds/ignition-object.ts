import type { OpenStackKind } from "../context.js";
import { containers, entriesOf, OBJECTS } from "../inventory/swift.js";

const NAME = "bootstrap.ign";

/** Early installers keep the bootstrap machine's Ignition data in the cluster's container, which stays. */
export const ignitionObject: OpenStackKind<string[]> = {
  name: "swift:object",
  async list(context) {
    const own = (await containers(context)).filter(({ ofCluster }) => ofCluster);
    const found = await Promise.all(
      own.map(async ({ entry: { id, tags, hasTag } }) => {
        if (!(await entriesOf(context.client, [id], { prefix: NAME })).some(({ name }) => name === NAME)) return [];
        const evidence = `named ${NAME}, in a container of the cluster`;
        return [{ id: `${id}/${NAME}`, tags, hasTag, claims: [{ by: "us", evidence } as const], data: [id, NAME] }];
      }),
    );
    return found.flat();
  },
  remove: async ({ client }, { data }) => data && client.send("DELETE", OBJECTS, { at: data }),
};
