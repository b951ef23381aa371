/**
 * Resource Manager's list of resources of every type. It is a cache, which lags both ways, so it only says where to look.
 */
import * as z from "zod";
import { perDiscovery, perKey } from "../../../engine/discovery.js";
import { CloudError, unless } from "../../../engine/errors.js";
import { quoted } from "../client/service.js";
import type { Context } from "../context.js";
import { CLUSTER_PREFIXES } from "../definition.js";
import { BODY, type Body } from "./body.js";
import { homesOf } from "./groups.js";
import { groupPathOf, partsOf } from "./paths.js";

const RESOURCES = { type: "Microsoft.Resources/resources", version: "2021-04-01" };
const PATH = z.object({ id: z.string().toLowerCase() }).transform(({ id }) => id);
const PROVIDER = z.object({
  resourceTypes: z.array(z.object({ resourceType: z.string().toLowerCase(), apiVersions: z.array(z.string()) })),
});

async function pathsIn({ arm, memory }: Context, scope: string, $filter?: string): Promise<string[]> {
  const paths = await unless(
    "gone",
    arm.list({ ...RESOURCES, path: `${scope}/resources`, query: $filter ? { $filter } : {} }, PATH),
  );
  return (paths ?? []).filter((path) => !memory.gone.has(path));
}

/** What is said to be in the cluster's groups, or in a survey in those of any. */
export const membersOf = perDiscovery(async (context: Context): Promise<string[]> => {
  const homes = await homesOf(context);
  const scopes = context.target ? [...homes.keys()] : [context.root];
  const all = (await Promise.all(scopes.map((scope) => pathsIn(context, scope)))).flat();
  return all.filter((path) => homes.has(groupPathOf(path)));
});

/** What is said to have a tag of the cluster's, in other groups. */
export const outsidersOf = perDiscovery(async (context: Context): Promise<string[]> => {
  const { target, root, scope } = context;
  if (!target || scope === "bootstrap") return [];
  const keys = new Set([
    CLUSTER_PREFIXES[0] + target.infraID,
    ...target.identifiers.flatMap((tags) => Object.keys(tags).slice(0, 1)),
  ]);
  const [homes, ...lists] = await Promise.all([
    homesOf(context),
    ...[...keys].map((key) => pathsIn(context, root, `tagName eq ${quoted(key)}`)),
  ]);
  return [...new Set(lists.flat())].filter((path) => !homes.has(groupPathOf(path)));
});

const providerOf = perKey(({ arm, root }: Context, namespace: string) =>
  arm.get(
    { type: "Microsoft.Resources/providers", path: `${root}/providers/${namespace}`, version: RESOURCES.version },
    PROVIDER,
  ),
);

/** Asks the provider of a type that the product does not know. Undefined if the resource has gone. */
export const anyAt = perKey(async (context: Context, path: string): Promise<Body | undefined> => {
  const [namespace = "", ...rest] = partsOf(path).type.split("/");
  const { resourceTypes } = await providerOf(context, namespace).catch((error: unknown) => {
    throw error instanceof CloudError ? new CloudError("fatal", error.message) : error;
  });
  const { apiVersions = [] } = resourceTypes.find(({ resourceType }) => resourceType === rest.join("/")) ?? {};
  const version = apiVersions.find((one) => !one.includes("preview")) ?? apiVersions[0];
  if (!version) throw new CloudError("fatal", `${namespace} gives no version for ${rest.join("/")}`);
  return unless("gone", context.arm.get({ type: RESOURCES.type, path, version }, BODY));
});
