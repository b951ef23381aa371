/** The Node of the bootstrap machine, as one more kind of a platform. */
import { perDiscovery } from "../../engine/discovery.js";
import { unless } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import type { ConnectedPlatform, Kind, Ref, Resource } from "../../engine/model.js";
import type { KubeClient } from "../../kube/client.js";
import { type KubeObject, NODES } from "../../kube/objects.js";
import type { Target } from "../../platforms/shared/targets.js";

const KIND = "kubernetes:node";
/** Says whose bootstrap machine a Node was, since the machine's ID cannot be looked up once it is gone. */
const MARK = "teardown.dev/bootstrap-of";

interface Node extends KubeObject {
  spec?: { providerID?: string };
}

/** An address is never evidence, since the cloud gives it to the next machine. */
export class BootstrapNode {
  private readonly prefix: string | undefined;
  /** What the latest listing found. */
  private found: Resource<Node>[] | undefined;

  constructor(
    private readonly client: KubeClient,
    { infraID, clusterName }: Target,
  ) {
    this.prefix = infraID ?? clusterName;
  }

  /** `platform`, whose discoveries also find the Node. It goes last, since a live kubelet would register again. */
  addTo(platform: ConnectedPlatform): ConnectedPlatform {
    const kinds = platform.kinds.map((kind) => {
      if (kind.role !== "machine") return kind;
      const listOnce = perDiscovery((context: object) => kind.list(context));
      return { ...kind, list: (context: unknown) => listOnce(context as object) };
    });
    const node: Kind<unknown, Node> = {
      name: KIND,
      category: "machines",
      role: "last",
      list: async (context) => {
        // With no Node to follow, the cluster is not asked again: its API may have run on the machine that is gone.
        if (this.found?.length !== 0) this.found = await this.list(await this.machines(kinds, context));
        return this.found;
      },
      remove: (_, { id, data }) => this.client.delete(NODES, { name: id }, { uid: data?.metadata.uid }),
    };
    return {
      ...platform,
      kinds: [...kinds, node],
      review: async (owned, ...rest) =>
        platform.review?.(
          owned.filter(({ kind }) => kind !== KIND),
          ...rest,
        ),
    };
  }

  /** Call before the machine is deleted, so that a run that is killed in between can be run again. */
  async mark({ planned }: Plan): Promise<void> {
    for (const { id, data } of this.found ?? []) {
      if (!data || this.ownEvidence(data) || !planned.some((entry) => entry.kind === KIND && entry.id === id)) continue;
      const metadata = { uid: data.metadata.uid, annotations: { [MARK]: this.prefix } };
      await unless("gone", this.client.patch(NODES, { name: id }, { metadata }));
    }
  }

  private async machines(kinds: readonly Kind[], context: unknown): Promise<(Ref & Resource)[]> {
    const lists = kinds
      .filter(({ role }) => role === "machine")
      .map(async (kind) => (await kind.list(context)).map((machine) => ({ ...machine, kind: kind.name })));
    return (await Promise.all(lists))
      .flat()
      .filter(({ claims }) => claims.some(({ by }) => by === "us"))
      .filter(({ id, name = id }) => name === `${this.prefix}-bootstrap`);
  }

  private async list(machines: readonly (Ref & Resource)[]): Promise<Resource<Node>[]> {
    // Only a machine that stays holds its Node: `needs` makes nothing wait.
    const neededBy = machines.filter(({ state }) => state !== "gone").map(({ kind, id }) => ({ kind, id }));
    return (await this.client.list<Node>(NODES)).flatMap((node) => {
      const providerID = node.spec?.providerID ?? "";
      const isOfMachine = machines.some(({ id }) => providerID.endsWith(`/${id}`));
      const evidence = isOfMachine ? `providerID ${providerID} is the bootstrap machine` : this.ownEvidence(node);
      if (!evidence) return [];
      const { name, labels } = node.metadata;
      return { id: name, claims: [{ by: "us", evidence }], tags: labels, neededBy, data: node };
    });
  }

  private ownEvidence({ metadata: { name, annotations } }: Node): string | undefined {
    if (this.prefix === undefined) return undefined;
    if (annotations?.[MARK] === this.prefix) return `annotation ${MARK}=${this.prefix}`;
    const host = `${this.prefix}-bootstrap`;
    return name === host || name.startsWith(`${host}.`) ? `named ${host}` : undefined;
  }
}
