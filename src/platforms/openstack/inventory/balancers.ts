import * as z from "zod";
import { ifListed } from "../../listing.js";
import { perDiscovery } from "../../../engine/discovery.js";
import { listAll } from "../client/pages.js";
import { type Context, ref } from "../context.js";
import { type Label, pairsOf, partOf } from "../owner.js";
import { date, id, idsOfOurs, text, texts } from "./fields.js";
import { networks } from "./networks.js";

export const BALANCERS = {
  service: "octavia",
  path: "lbaas/loadbalancers",
  key: "loadbalancers",
  item: z.object({
    id,
    name: text,
    description: text,
    project_id: z.string().optional(),
    tags: texts,
    created_at: date,
    provisioning_status: text,
    vip_address: text,
    vip_port_id: text,
    vip_subnet_id: text,
    vip_network_id: text,
  }),
} as const;

/** How the cloud provider describes a Service's load balancer or address. */
export function serviceLabel(description: string): Label | undefined {
  const match = /^(?:Floating IP for )?Kubernetes external service\b.*?(?: from cluster (\S+))?$/.exec(description);
  return match ? { cluster: match[1], evidence: `description "${description}"` } : undefined;
}

export async function liveBalancers({ client }: Context): Promise<z.output<typeof BALANCERS.item>[]> {
  const all = await listAll(client, BALANCERS, { project_id: client.project.id });
  return all.filter(({ provisioning_status }) => provisioning_status !== "DELETED");
}

export const balancers = perDiscovery(async (context: Context) => {
  const [all, known] = await Promise.all([liveBalancers(context), ifListed(networks(context))]);
  const owned = idsOfOurs(known);
  return all.map((raw) => {
    const { name, description, tags, vip_network_id: network } = raw;
    const service = serviceLabel(description);
    // A balancer that several Services share has one such tag for each.
    const names = [...new Set([name, ...tags])].map((text) => ({
      cluster: /^kube_service_([^_]+)_[^_]+_[^_]+$/.exec(text)?.[1],
      evidence: `${text === name ? "name" : "tag"} ${text}`,
    }));
    const item = context.owner.describe({
      id: raw.id,
      name,
      project: raw.project_id,
      createdAt: raw.created_at,
      // Where Octavia has no tags, Kuryr lists them in the description.
      tags: pairsOf([...tags, ...description.split(",").filter((part) => /^[^\s=]+=\S+$/.test(part))]),
      labels: service ? [service, ...names] : names,
    });
    const inside = service && owned.includes(network);
    const evidence = `a Kubernetes Service's, in network ${network}`;
    return { ...raw, ...(inside ? partOf(item, ref("neutron:network", network), evidence) : item) };
  });
});

export type Balancer = Awaited<ReturnType<typeof balancers>>[number];
