import * as z from "zod";
import { perDiscovery } from "../../../engine/discovery.js";
import type { Lingering } from "../../../engine/model.js";
import { ifListed } from "../../shared/listing.js";
import { type Listing, listAll } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { UNNAMED } from "../ownership/index.js";
import { type Label, pairsOf, partOf } from "../ownership/items.js";
import { date, id, idsOfOurs, many, text, texts } from "./fields.js";
import { networks } from "./networks.js";

/** A balancer refuses every change while one is under way, and Octavia waits this long for an amphora to boot. */
export const OCTAVIA_PATIENCE_MS = 15 * 60_000;

const common = z.object({
  id,
  name: text,
  description: text,
  project_id: z.string().optional(),
  tags: texts,
  created_at: date,
  provisioning_status: text,
});
type Common = z.output<typeof common>;

export const idList = many(z.object({ id }).transform((one) => one.id));

export function octavia<Own extends object>(key: string, own: z.ZodType<Own>): Listing<Common & Own> {
  return { service: "octavia", path: `lbaas/${key}`, key, item: common.and(own) };
}

export const BALANCERS = octavia(
  "loadbalancers",
  z.object({
    vip_address: text,
    vip_port_id: text,
    vip_subnet_id: text,
    vip_network_id: text,
    listeners: idList,
    pools: idList,
  }),
);

export async function live<Raw extends Common>(
  { client }: Context,
  listing: Listing<Raw>,
): Promise<(Raw & { createdAt?: Date; deleting: boolean })[]> {
  const all = await listAll(client, listing, { project_id: client.project.id });
  return all
    .filter(({ provisioning_status }) => provisioning_status !== "DELETED")
    .map((raw) => ({ ...raw, createdAt: raw.created_at, deleting: raw.provisioning_status === "PENDING_DELETE" }));
}

export function pollOctavia(listing: Listing<Common>) {
  return async (context: Context): Promise<Lingering[]> =>
    (await live(context, listing)).map(({ id, deleting, provisioning_status: status }) =>
      deleting ? { id, status } : { id, failed: `Octavia gave up deleting it (it is ${status})` },
    );
}

/** How the cloud provider describes a Service's load balancer or address when it makes one. */
export function serviceLabel(description: string): Label | undefined {
  const match = /^(?:Floating IP for )?Kubernetes external service\b.*?(?: from cluster (\S+))?$/.exec(description);
  return match ? { cluster: match[1], evidence: `description "${description}"` } : undefined;
}

const clusterOfService = (name: string): string | undefined => /^kube_service_(.+)_[^_]+_[^_]+$/.exec(name)?.[1];

/** Each Service that uses a balancer or listener tags it with its name. */
export function serviceMarks(tags: readonly string[]): (Label & { readonly cluster: string; readonly tag: string })[] {
  return tags.flatMap((tag) => {
    const cluster = clusterOfService(tag);
    return cluster ? [{ cluster, tag, evidence: `tag ${tag}` }] : [];
  });
}

/**
 * Its description as a Service's, unless somebody has renamed it: to the cloud provider it is then only borrowed. Older
 * ones name it `a` and the Service's UID.
 */
function descriptionOf({ name, description }: Common): Label | undefined {
  return /^(kube_service_.*|a[0-9a-f]*|)$/.test(name) ? serviceLabel(description) : undefined;
}

/** The cluster that made it. The name comes first, as the cloud provider changes only that when a cluster is renamed. */
function makerOf(raw: Common): Label | undefined {
  const cluster = /^kube_(?:service|ingress)_(.+)_[^_]+_[^_]+$/.exec(raw.name)?.[1];
  return cluster ? { cluster, evidence: `name ${raw.name}` } : descriptionOf(raw);
}

/** The tag of the balancer's own Service under a cloud provider that was given no cluster name, as after some upgrades. */
function namelessTag({ name, description }: Common): string | undefined {
  const service =
    /^kube_service_.+_([^_]+_[^_]+)$/.exec(name) ?? /^Kubernetes external service (\S+)/.exec(description);
  return service?.[1] && `kube_service_${UNNAMED}_${service[1].replace("/", "_")}`;
}

export const balancers = perDiscovery(async (context: Context) => {
  const { ownership } = context;
  const [all, known] = await Promise.all([live(context, BALANCERS), ifListed(networks(context))]);
  const owned = idsOfOurs(known);
  return all.map((raw) => {
    const { name, description, tags, vip_network_id: network } = raw;
    const maker = makerOf(raw);
    const ofService = Boolean(serviceLabel(description) ?? clusterOfService(name));
    const nameless = namelessTag(raw);
    const users = ownership.scope === "survey" ? [] : serviceMarks(tags).filter(({ tag }) => tag !== nameless);
    const isUs = ({ cluster }: Label): boolean => ownership.ids.includes(cluster ?? "");
    const described = ownership.describe({
      ...raw,
      project: raw.project_id,
      // Where Octavia has no tags, Kuryr lists them in the description.
      tags: pairsOf([...tags, ...description.split(",").filter((part) => /^[^\s=]+=\S+$/.test(part))]),
      labels: maker ? [maker] : [],
      borrowers: users.filter((user) => !isUs(user) && user.cluster !== maker?.cluster),
    });
    const item = { ...described, entry: { ...described.entry, state: raw.deleting ? "deleting" : undefined } } as const;
    const inside = descriptionOf(raw) && owned.has(network);
    const evidence = `a Kubernetes Service's, in network ${network}`;
    return {
      ...raw,
      ...(inside ? partOf(item, ref("neutron:network", network), evidence) : item),
      ofService,
      nameless,
      maker: maker?.cluster,
      /** The tags of the cluster's Services. They say that it uses the balancer, and not that it owns it. */
      borrowedAs: item.local ? users.filter(isUs).map(({ tag }) => tag) : [],
    };
  });
});

export type Balancer = Awaited<ReturnType<typeof balancers>>[number];
