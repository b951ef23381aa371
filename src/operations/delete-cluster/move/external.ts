import { messageOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { KubeClient } from "../../../kube/client.js";
import type { KubeConfig } from "../../../kube/kubeconfig.js";
import { type KubeObject, NAMESPACES } from "../../../kube/objects.js";
import { annotation, SOURCE_AUTHORITY } from "../../../platforms/clusterapi/marks.js";
import type { ClusterName } from "../../../platforms/clusterapi/objects.js";
import { clusterType } from "../../../platforms/clusterapi/types.js";
import type { RunRecord } from "../../audit/record.js";
import { digest } from "./objects.js";
import { TemporaryCluster } from "./temporary.js";

const REMOVAL_MS = 300_000;

/** The cluster that a self-managed Cluster is moved to: the one given, or else a temporary one. */
export class External {
  private client?: KubeClient;
  private temporary?: TemporaryCluster | string;
  /** An annotation of the Cluster's namespace there. It outlives both the copy and the source. */
  private readonly receipt: { key: string; value: string };

  /** The value of `SOURCE_AUTHORITY`, if the source's kubeconfig holds an authority. */
  readonly sourceAuthority?: string;

  constructor(
    private readonly name: ClusterName,
    private readonly given: KubeConfig | undefined,
    source: KubeConfig,
    private readonly record?: RunRecord,
  ) {
    const { caData, caFile, server } = source.cluster;
    this.sourceAuthority = caData ? digest(caData) : undefined;
    this.receipt = { key: `teardown.dev/moved-${digest(name.name)}`, value: digest(caData ?? `${caFile} ${server}`) };
  }

  /** Why there neither is nor can be one. Known after `find`. */
  get lack(): string | undefined {
    return typeof this.temporary === "string" ? this.temporary : undefined;
  }

  get description(): string {
    return typeof this.temporary === "object"
      ? this.temporary.description
      : `the external cluster ${this.client?.server}`;
  }

  get isTemporary(): boolean {
    return !this.given;
  }

  /** It, if it exists already. */
  async find(runtime: Runtime, dryRun: boolean): Promise<KubeClient | undefined> {
    if (this.given) return (this.client ??= KubeClient.from(this.given));
    const temporary = (this.temporary ??= await TemporaryCluster.of(this.name, runtime.signal));
    if (typeof temporary === "string" || !temporary.exists) return undefined;
    return (this.client ??= KubeClient.from(await temporary.open(runtime.signal, !dryRun)));
  }

  /** Starts the temporary cluster that `find` did not find. */
  async start(runtime: Runtime): Promise<KubeClient> {
    const { temporary } = this;
    if (typeof temporary !== "object") throw new Error("There is no temporary cluster to start");
    return (this.client = KubeClient.from(await this.recorded("start", () => temporary.open(runtime.signal, true))));
  }

  private recorded<T>(verb: string, work: () => Promise<T>): Promise<T> {
    return this.record?.around({ action: `local:${verb} cluster`, path: this.description }, work) ?? work();
  }

  /** Two self-managed Clusters may have one name, and so one temporary cluster. */
  isFromAnotherSource(copy: KubeObject | undefined): boolean {
    const marked = annotation(copy, SOURCE_AUTHORITY);
    return marked !== undefined && this.sourceAuthority !== undefined && marked !== this.sourceAuthority;
  }

  /** Records that a complete copy from this source was here, so that its absence later means that it was deleted. */
  async writeReceipt(client: KubeClient): Promise<void> {
    const { key, value } = this.receipt;
    await client.patch(NAMESPACES, { name: this.name.namespace }, { metadata: { annotations: { [key]: value } } });
  }

  async hasReceipt(client: KubeClient): Promise<boolean> {
    return (
      annotation(await client.find(NAMESPACES, { name: this.name.namespace }), this.receipt.key) === this.receipt.value
    );
  }

  /** Removes a temporary cluster if the deletion in it was `verified`. Resolves to what to tell the user of one that stays. */
  async release(verified: boolean, signal?: AbortSignal): Promise<string | undefined> {
    const { temporary, client } = this;
    try {
      if (typeof temporary !== "object" || !temporary.exists) return undefined;
      const kept = `Kept ${temporary.description}`;
      if (!verified || !client) {
        return `${kept}, which may hold the only copy of the Cluster. Run the same command again to resume. If it never finished starting, first run: ${temporary.removalCommand}`;
      }
      try {
        const type = await clusterType(client);
        if (type && (await client.list(type, { metadataOnly: true })).length > 0)
          return `${kept}, which manages another Cluster.`;
        const patience = AbortSignal.any([AbortSignal.timeout(REMOVAL_MS), ...(signal ? [signal] : [])]);
        await this.recorded("delete", () => temporary.remove(patience));
        return undefined;
      } catch (error) {
        return `${kept}, which is no longer needed: ${messageOf(error)} Remove it with: ${temporary.removalCommand}`;
      }
    } finally {
      client?.close();
    }
  }
}
