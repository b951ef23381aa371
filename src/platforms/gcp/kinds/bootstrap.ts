/** The bootstrap machine, its ways in, its places in the load balancers, and its Ignition data. */
import { inParallel } from "../../../engine/parallel.js";
import { at, textAt } from "../../shared/json.js";
import { change, pathOf } from "../client/operations.js";
import type { Context, Found, GcpKind, Owned } from "../context.js";
import { type Item, lastOf, membersOf, permissionOf, refTo } from "../listings/compute.js";
import { ADDRESS, BACKEND, FIREWALL, GROUP, INSTANCE, TARGET_POOL } from "../listings/types.js";
import { isOurs } from "../ownership/labels.js";
import { bucketKind } from "./buckets.js";
import { describedOf, existing, kindOf } from "./compute.js";
import { diskKind, instanceKind } from "./instances.js";

/** Cluster API's own two rules serve only until the installer has made its finer ones. */
function isOfBootstrap({ target }: Context, name: string): boolean {
  const [, cluster] =
    /^(.+)-(?:b|bootstrap(?:-(?:in-ssh|ignition|ip|public-ip))?)$/.exec(name) ??
    /^allow-(.+)-(?:cluster|healthchecks)$/.exec(name) ??
    [];
  return cluster !== undefined && cluster === target?.infraID;
}

function narrowed<Data extends Owned>(kind: GcpKind<Data>): GcpKind<Data> {
  const list = async (context: Context): Promise<Found<Data>[]> =>
    (await kind.list(context)).map((found) => {
      if (isOfBootstrap(context, lastOf(found.id))) return found;
      return {
        ...found,
        claims: [],
        related: undefined,
        keep: isOurs(found) ? "part of the running cluster" : undefined,
      };
    });
  return { ...kind, list };
}

interface Place extends Owned {
  readonly holder: Item;
  readonly member: string;
}

const VERBS = new Map([
  [TARGET_POOL, ["removeInstance", "removeInstance"]],
  [GROUP, ["removeInstances", "update"]],
  [BACKEND, ["patch", "update"]],
]);

/** The machine in a pool or a group that stays, or its own group in a backend service. */
const membershipKind: GcpKind<Place> = {
  name: "gcp:membership",
  category: "network",
  mayUse: [INSTANCE.kind, GROUP.kind],
  async list(context) {
    const holders = (await Promise.all([...VERBS.keys()].map((of) => describedOf(context, of)))).flat();
    const lists = await inParallel(
      holders.filter((one) => isOurs(one) && !isOfBootstrap(context, one.data.name)),
      async ({ id, data: holder }) => {
        const { of, path, project } = holder;
        const all = of === GROUP ? await membersOf(context, path) : [...holder.members, ...holder.uses];
        return inParallel(
          all.filter((member) => isOfBootstrap(context, lastOf(member))),
          async (member): Promise<Found<Place>> => ({
            id: `${of.kind.replace("gcp:", "")}/${id}/${lastOf(member)}`,
            claims: [{ by: "us", evidence: `${lastOf(member)} in the cluster's ${holder.name}` }],
            uses: (await existing(context, [member])).map((one) => refTo(context, one)),
            data: { project, holder, member, permissions: [permissionOf(of, path, VERBS.get(of)?.[1] ?? "")] },
          }),
        );
      },
    );
    return lists.flat();
  },
  async remove({ api, runtime }, { data: { holder, member } }) {
    const { of, path } = holder;
    const [methods, [verb] = []] = [`compute.${of.collection}` as const, VERBS.get(of)];
    if (of !== BACKEND) {
      const body = { instances: [{ instance: `https://www.googleapis.com/compute/v1/${member}` }] };
      return change(api, runtime, { id: `${methods}.${verb}`, method: "POST", path: `${path}/${verb}`, body });
    }
    const service = await api.send({ id: `${methods}.get`, path });
    const backends = at(service, "backends").filter((backend) => pathOf(textAt(backend, "group") ?? "") !== member);
    return change(api, runtime, {
      id: `${methods}.patch`,
      method: "PATCH",
      path,
      body: { backends, fingerprint: service.fingerprint },
    });
  },
};

export const BOOTSTRAP_KINDS = [
  ...[instanceKind, diskKind, ...[FIREWALL, ADDRESS, GROUP].map((of) => kindOf(of))].map(narrowed),
  narrowed(bucketKind),
  membershipKind,
];
