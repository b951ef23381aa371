/** Deletes a Cluster where `locate` says, and tidies up afterwards. */
import { Failure, ifAnswered, unless } from "../../engine/errors.js";
import type { Plan } from "../../engine/events.js";
import { blemishOf } from "../../engine/locks.js";
import { keyOf } from "../../engine/model.js";
import { causeOf, type Entry, type Report } from "../../engine/report.js";
import { type RunOptions, run } from "../../engine/run.js";
import type { Runtime } from "../../engine/runtime.js";
import { KubeClient } from "../../kube/client.js";
import type { KubeConfig } from "../../kube/kubeconfig.js";
import { type ClusterApi, type ClusterToDelete, connect } from "../../platforms/clusterapi/index.js";
import { annotation, MOVED_FROM } from "../../platforms/clusterapi/marks.js";
import { type ClusterName, describe } from "../../platforms/clusterapi/objects.js";
import { clusterType, findCluster, type StoredCluster } from "../../platforms/clusterapi/types.js";
import type { RunRecord } from "../audit/record.js";
import { locate } from "./locate.js";
import type { Manifest } from "./move/components.js";
import { External } from "./move/external.js";
import { install, isDue } from "./move/install.js";
import { planUpdate } from "./move/installation.js";
import { carryOut, checkMove, describeWork, type Move } from "./move/move.js";
import { asCopied } from "./move/move-set.js";
import type { Steps } from "./move/objects.js";
import { Ownership } from "./move/ownership.js";
import { isLeftPaused, markDeleted, refuseIfManagingOthers, refuseOtherDestination } from "./move/source.js";
import { hintAtOpenShift } from "./openshift.js";

export interface DeletionInput {
  readonly name: ClusterName;
  readonly source: KubeConfig;
  readonly external?: KubeConfig;
  readonly components?: readonly Manifest[];
  readonly options: RunOptions;
  readonly record?: RunRecord;
}

const INTRODUCTION_MS = 5000;

export class Deletion {
  private readonly source: KubeClient;
  private readonly external: External;
  private platform?: ClusterApi;
  /** The source's Cluster, if it is being moved. */
  private original?: StoredCluster;
  /** The external cluster, once the deletion is taking place there. */
  private destination?: KubeClient;
  /** What the user agreed to before the move. */
  private approved?: Plan;
  /** Applies corrected components to a deletion that is under way in the external cluster. */
  private update?: () => Promise<void>;
  /** What to do instead, if there is no such Cluster. */
  private hint?: string;
  private step = "";
  private readonly notes: string[] = [];

  constructor(private readonly request: DeletionInput) {
    this.source = KubeClient.from(request.source);
    this.external = new External(request.name, request.external, request.source, request.record);
  }

  /** The platform on which the engine is to run. For a self-managed Cluster, the move happens in here. */
  async connect(runtime: Runtime): Promise<ClusterApi> {
    const { name, options, components } = this.request;
    const { source, external } = this;
    await this.introduce();
    const found = await locate({ name, source, external, dryRun: options.dryRun ?? false, runtime });
    switch (found.step) {
      case "inPlace":
        if (this.request.external ?? components)
          runtime.warn(`${describe(found.cluster)} does not manage itself, so it is not moved.`);
        return this.open(source, runtime, found.cluster);
      case "move":
        return this.move(runtime, found.cluster, found.evidence);
      case "resume":
        this.original = found.original;
        this.destination = found.client.during(runtime);
        await this.prepareUpdate(runtime, this.destination, annotation(found.copy, MOVED_FROM));
        return this.open(found.client, runtime, found.copy);
      case "leftovers":
        return this.followLeftovers(runtime);
      case "done":
        return this.nothingLeft(runtime, found.cluster);
    }
  }

  /** The engine's `approved`: a move is approved before it begins, and nobody is asked again. */
  get approval(): Plan | undefined {
    return this.request.options.approve && this.approved;
  }

  /** The engine's `beforeStart`. */
  async beforeStart(plan: Plan): Promise<string | undefined> {
    const { dryRun, skipKinds } = this.request.options;
    // Nothing would lift the holds on a kind that is not listed.
    if (skipKinds?.length && this.platform?.hasHolds()) return "A move cannot skip a kind. Nothing was changed.";
    if (!dryRun && this.destination && plan.planned.length > 0) {
      await this.external.writeReceipt(this.destination);
      await this.update?.();
    }
    return undefined;
  }

  async conclude(report: Report): Promise<Report> {
    const { name, options } = this.request;
    const { destination, original, external, notes } = this;
    const succeeded = report.outcome === "Completed" || report.outcome === "NothingFound";
    const verified = succeeded && destination !== undefined && !options.dryRun && report.unchecked.length === 0;
    if (verified && original && (await this.markDeleted(original))) {
      notes.push(
        `${this.source.server} still answers, although its Cluster was deleted. Check that its machines are gone.`,
      );
    }
    if (verified && this.approved && !external.isTemporary) {
      notes.push(`The provider components, and the credentials that were copied, stay in ${external.description}.`);
    }
    if (original && !destination && (await isLeftPaused(this.source, original))) {
      notes.push(
        `${describe(original)} stays paused in the source, so nothing scales or repairs it. Run the same command again to finish its move.`,
      );
    }
    if (!succeeded && !options.dryRun && this.platform?.hasHolds()) {
      notes.push("The deletion of a moved Cluster advances only while this command runs. Run it again to finish.");
    }
    const kept = await external.release(verified, options.signal);
    if (kept && !options.dryRun) notes.push(kept);
    this.source.close();
    const target = {
      platform: "clusterapi",
      clusterName: name.name,
      namespace: name.namespace,
      server: this.source.server,
      movedTo: destination?.server,
    };
    return { ...this.explain(report), target, warnings: [...report.warnings, ...notes] };
  }

  /** A move writes before the engine has a platform to ask who the caller is. */
  private async introduce(): Promise<void> {
    const { record, source, name, options } = this.request;
    if (!record) return;
    const known = await ifAnswered(this.source.whoAmI({ signal: options.signal, timeoutMs: INTRODUCTION_MS }));
    const caller = known ?? `the kubeconfig's user ${source.user?.name ?? "(none)"}`;
    record.connected({ caller, place: `namespace ${name.namespace} of ${this.source.server}` });
  }

  /** Resolves to whether the source still answers, as it should not. */
  private markDeleted(original: StoredCluster): Promise<boolean> {
    const mark = (): Promise<unknown> => markDeleted(this.source, original);
    const write = { action: "kubernetes:patch clusters", path: `${this.source.server} ${describe(original)}` };
    return (this.request.record?.around(write, mark) ?? mark()).then(
      () => true,
      () => false,
    );
  }

  private explain(report: Report): Report {
    const { outcome, message } = report;
    if (outcome === "NothingFound" && this.hint) return { ...report, message: `${message} ${this.hint}` };
    if (this.approved && !this.platform && outcome !== "Refused") {
      const reason = `its move has not finished: ${this.step}`;
      const { planned, kept } = this.approved;
      const remaining = planned.map((entry) => ({ ...entry, reason, blockedBy: [] }));
      return { ...report, message: `${message} Nothing was deleted, since ${reason}.`, planned, kept, remaining };
    }
    const remaining = this.platform?.explain(report.remaining) ?? report.remaining;
    // What was not moved is known from the source's plan alone.
    const seen = new Set([...report.planned, ...report.kept].map(keyOf));
    const kept = [...report.kept, ...(this.approved?.kept ?? []).filter((entry) => !seen.has(keyOf(entry)))];
    return {
      ...report,
      kept,
      remaining,
      message: message.replace(causeOf(report.remaining), () => causeOf(remaining)),
    };
  }

  private async open(
    client: KubeClient,
    runtime: Runtime,
    cluster?: StoredCluster,
    asCopied?: ClusterToDelete["asCopied"],
  ): Promise<ClusterApi> {
    const { name, options } = this.request;
    return (this.platform = await connect(client, runtime, { name, cluster, skipKinds: options.skipKinds, asCopied }));
  }

  private async prepareUpdate(runtime: Runtime, external: KubeClient, clusterUID?: string): Promise<void> {
    const { name, components } = this.request;
    if (!components || !clusterUID) return;
    const installation = await planUpdate(external, components, await Ownership.of(external, name, clusterUID));
    if (!installation.providers.some(isDue)) return;
    runtime.warn(`The provider components have changed, so they are updated in ${this.external.description}.`);
    this.update = () => install(external, installation, this.steps(runtime, "an earlier run moved it"));
  }

  private steps(runtime: Runtime, evidence: string): Steps {
    const resource: Entry = { kind: "Cluster", id: this.request.name.name, evidence };
    return {
      runtime,
      announce: (status) => {
        if (status !== this.step) runtime.emit({ type: "waiting", resource, status });
        this.step = status;
      },
    };
  }

  /** A Cluster that is gone may have left objects, or may be in another namespace. */
  private async followLeftovers(runtime: Runtime): Promise<ClusterApi> {
    const source = this.source.during(runtime);
    const { name } = this.request.name;
    const type = await clusterType(source);
    const namesakes =
      type &&
      (await unless("denied", source.list(type, { fieldSelector: `metadata.name=${name}`, metadataOnly: true })));
    for (const { metadata } of namesakes ?? [])
      runtime.warn(`Namespace ${metadata.namespace} has a Cluster ${name}. --namespace selects it.`);
    this.hint = await hintAtOpenShift(this.source.until(runtime.signal));
    return this.open(this.source, runtime);
  }

  private nothingLeft(runtime: Runtime, cluster: StoredCluster): ClusterApi {
    runtime.warn(
      `An earlier run moved and deleted ${describe(cluster)}. ${this.source.server} still answers, and holds only its paused original.`,
    );
    const context = async () => ({ members: new Map(), conflicts: [], failures: new Map() });
    return { kinds: [], context, place: this.source.server, lagMs: 0, explain: () => [], hasHolds: () => false };
  }

  private async move(runtime: Runtime, cluster: StoredCluster, evidence: string): Promise<ClusterApi> {
    const { name, components, options } = this.request;
    const { external } = this;
    const source = this.source.during(runtime);
    const why = `${describe(cluster)} manages itself (${evidence})`;
    const steps = this.steps(runtime, evidence);
    const move: Move = { name, cluster, source, sourceAuthority: external.sourceAuthority, components, steps };

    if (options.skipKinds?.length)
      throw new Failure("Refused", `${why}, and a move cannot skip a kind. Nothing was changed.`);
    await refuseIfManagingOthers(source, cluster);
    let client = await external.find(runtime, options.dryRun ?? false);
    if (!client) refuseOtherDestination(cluster, undefined);
    if (external.lack) {
      throw new Failure(
        "Refused",
        `${why}, so deleting it in place would stop its controllers halfway. It needs an external cluster, but ${external.lack}. Nothing was changed. Name one with --to-kubeconfig.`,
      );
    }
    let work = await checkMove(move, client);
    const view = work && asCopied(work.moveSet);
    runtime.warn(
      `${why}, so it is moved to ${external.description} and deleted there. ${work ? describeWork(work) : ""}`.trim(),
    );
    if (options.dryRun) return this.open(this.source, runtime, cluster, view);

    this.approved = await this.preview(runtime, { name, cluster, asCopied: view });
    this.original = cluster;
    if (!client) {
      steps.announce(`starting ${external.description}`);
      client = await external.start(runtime);
      work = await checkMove(move, client);
    }
    await carryOut(move, client.during(runtime), work);
    this.destination = client.during(runtime);
    return this.open(client, runtime, await findCluster(this.destination, name));
  }

  /** The plan as the source has it, checked and approved as any other. */
  private async preview(runtime: Runtime, wanted: ClusterToDelete): Promise<Plan> {
    const { options, record } = this.request;
    let plan: Plan | undefined;
    const { outcome, message } = await run({}, (inner) => connect(this.source, inner, wanted), {
      dryRun: true,
      locks: true,
      signal: runtime.signal,
      onEvent: (event) => runtime.emit(event),
      approve: async (found) => void (plan = found),
    });
    runtime.signal.throwIfAborted();
    if (outcome !== "Planned" || !plan) {
      throw new Failure(outcome === "Refused" || outcome === "AuthenticationFailed" ? outcome : "Incomplete", message);
    }
    record?.planned(plan);
    const blemish = options.requireClean && blemishOf(plan, runtime);
    const refusal = blemish ? `${blemish} Nothing was changed.` : await options.approve?.(plan);
    if (refusal) throw new Failure("Refused", refusal);
    return plan;
  }
}
