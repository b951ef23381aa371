/** The only way into a cloud's folder. A run loads the code of its own platform alone. */

import type { ConnectedPlatform } from "../engine/model.js";
import { aws } from "./aws/definition.js";
import { azure } from "./azure/definition.js";
import { gcp } from "./gcp/definition.js";
import { libvirt } from "./libvirt/definition.js";
import { openstack } from "./openstack/definition.js";
import type { Connection, PlatformModule, Survey } from "./shared/connection.js";
import type { Field, PlatformDefinition } from "./shared/definition.js";
import type { PriceList } from "./shared/prices.js";
import type { Site, Target } from "./shared/targets.js";
import { vsphere } from "./vsphere/definition.js";

const REGISTRY: Record<Target["platform"], [PlatformDefinition, () => Promise<PlatformModule>]> = {
  aws: [aws, () => import("./aws/index.js")],
  openstack: [openstack, () => import("./openstack/index.js")],
  libvirt: [libvirt, () => import("./libvirt/index.js")],
  vsphere: [vsphere, () => import("./vsphere/index.js")],
  azure: [azure, () => import("./azure/index.js")],
  gcp: [gcp, () => import("./gcp/index.js")],
};

export const PLATFORMS = Object.values(REGISTRY).map(([definition]) => definition);

/** "a, b or c" */
export const platformNames = (word: "or" | "and", platforms = PLATFORMS): string =>
  platforms
    .map(({ name }) => name)
    .join(", ")
    .replace(/, (\w+)$/, ` ${word} $1`);

export const definitionOf = ({ platform }: Pick<Target, "platform">): PlatformDefinition => REGISTRY[platform][0];

export const siteFields = ({ fields }: PlatformDefinition): [name: string, field: Field][] =>
  Object.entries(fields).filter(([, { site }]) => site);

export async function connect(target: Target, connection: Connection): Promise<ConnectedPlatform> {
  return (await REGISTRY[target.platform][1]()).connect(target, connection);
}

export async function survey(site: Site, connection: Omit<Connection, "scope">): Promise<Survey> {
  return (await REGISTRY[site.platform][1]()).survey(site, { ...connection, scope: "cluster" });
}

export async function priceList(site: Site, connection: Omit<Connection, "scope">): Promise<PriceList> {
  const list = await (await REGISTRY[site.platform][1]()).priceList?.(site, { ...connection, scope: "cluster" });
  return list ?? (async () => ({ unknown: `${site.platform} publishes no prices` }));
}
