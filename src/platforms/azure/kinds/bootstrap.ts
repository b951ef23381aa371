/** The bootstrap machine, its ways in, and its Ignition data. */
import { inParallel } from "../../../engine/parallel.js";
import type { AzureKind, Context, Found } from "../context.js";
import type { Item } from "../listings/items.js";
import { locksOf } from "../listings/locks.js";
import { lastOf, shortID } from "../listings/paths.js";
import { ACCOUNT, ADDRESS, BALANCER, type ResourceType, SECURITY_GROUP } from "../listings/types.js";
import { usersAt } from "../listings/users.js";
import { CONTAINERS, containersOf } from "../ownership/index.js";
import { OLD_ACCOUNT, ownAccountOf } from "../ownership/names.js";
import { poll, remove } from "./deletion.js";
import { kindOf, mayBeOwn, ownOf } from "./resources.js";
import { diskKind, nicKind, vmKind } from "./vms.js";

const clusterOf = ({ target }: Context): string => target?.infraID.toLowerCase() ?? "";

function narrowed(kind: AzureKind<Item>): AzureKind<Item> {
  const list = async (context: Context): Promise<Found<Item>[]> =>
    (await kind.list(context)).map((found) => {
      const [, cluster] =
        /^(?:pip-(?=.+-bootstrap$))?(.+)-bootstrap(-nic(-\w+)?|_.+|-pip(-v[46])?)?$/.exec(
          found.data.name.toLowerCase(),
        ) ?? [];
      if (cluster === clusterOf(context)) return found;
      return {
        ...found,
        claims: [],
        related: undefined,
        keep: mayBeOwn(context, found) ? "part of the running cluster" : undefined,
      };
    });
  return { ...kind, list };
}

const ruleKind = (name: string, of: ResourceType, collection: string): AzureKind => ({
  name,
  category: "network",
  async list(context) {
    const [owners, locks] = await Promise.all([ownOf(context, of), locksOf(context)]);
    const isSsh = (path: string, isDefault: boolean): boolean =>
      isDefault || [clusterOf(context), "bootstrap"].includes(/^(.+)_ssh_in(_ipv[46])?$/.exec(lastOf(path))?.[1] ?? "");
    const rules = owners.flatMap(({ name: owner, data: { rules = [] } }) =>
      rules.filter(({ path, isDefaultSsh }) => isSsh(path, isDefaultSsh)).map((rule) => ({ ...rule, owner })),
    );
    return inParallel(rules, async ({ path, users, owner }) => ({
      id: shortID(context.id, path),
      claims: [{ by: "us" as const, evidence: `the installer's rule for SSH, in the cluster's ${owner}` }],
      usedBy: await usersAt(context, users),
      obstacle: locks.against(path),
      data: { type: `${of.type}/${collection}`, version: of.version, path },
    }));
  },
  remove,
  poll,
});

/** It holds only bootstrap.ign. Deleting that alone would need the account's key, or a role on its data. */
const containerKind: AzureKind = {
  name: "azure:blob-container",
  category: "machines",
  async list(context) {
    const [accounts, locks] = await Promise.all([ownOf(context, ACCOUNT), locksOf(context)]);
    const installers = accounts.filter(
      ({ name = "" }) => name === ownAccountOf(clusterOf(context)) || OLD_ACCOUNT.test(name),
    );
    const lists = await inParallel(installers, async ({ id, name, data }) => {
      const path = `${data.path}/blobservices/default/containers/ignition`;
      const claims = [{ by: "us" as const, evidence: `the installer's container, in the cluster's account ${name}` }];
      const found = { id: `${id}/ignition`, claims, obstacle: locks.against(path), data: { ...CONTAINERS, path } };
      return (await containersOf(context, data.path)).includes("ignition") ? [found] : [];
    });
    return lists.flat();
  },
  remove,
};

export const BOOTSTRAP_KINDS = [
  ...[vmKind, diskKind, nicKind, kindOf(ADDRESS)].map(narrowed),
  ruleKind("azure:security-rule", SECURITY_GROUP, "securityRules"),
  ruleKind("azure:inbound-nat-rule", BALANCER, "inboundNatRules"),
  containerKind,
];
