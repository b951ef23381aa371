/** One sweep of a Sweep: it searches, chooses, and then marks clusters or creates their requests. */
import { type PlatformSpec } from "../../api/deprovision-spec.js";
import { SWEEP_DECISIONS, SWEEPS, type Sweep, type SweepStatus } from "../../api/sweep.js";
import { clauseOf, Failure, messageOf, orElse, outcomeOf } from "../../engine/errors.js";
import { partition, pluck } from "../../engine/lists.js";
import { inParallel } from "../../engine/parallel.js";
import { type Outcome } from "../../engine/report.js";
import { Runtime } from "../../engine/runtime.js";
import { RunRecord } from "../../operations/audit/record.js";
import type { Gap } from "../../operations/scan/report.js";
import { type Entrance, Search } from "../../operations/scan/search.js";
import {
  type Choice,
  type Criteria,
  choose,
  clusterOf,
  type Due,
  excessOf,
  intentOf,
} from "../../operations/sweep/choose.js";
import { markCluster } from "../../operations/sweep/grace.js";
import { summaryOf } from "../../operations/sweep/report.js";
import { definitionOf } from "../../platforms/registry.js";
import type { ControllerContext } from "../controller.js";
import { logSink } from "../deprovision/attempt.js";
import { clip } from "../deprovision/findings.js";
import { type AmbientRule, accessOf } from "../tenancy/access.js";
import { hubClusters } from "../tenancy/hub-clusters.js";
import { AWAITS_SECRET, readInputs, referencesOf, versionOfInputs } from "../tenancy/inputs.js";
import { ownNodesReader, refuseOwnCluster } from "../tenancy/own-cluster.js";
import { createRequest, isOwn, listRequests, openRequestFor, type Request, specFor, withdraw } from "./requests.js";
import { checkSpec, optionName } from "./spec.js";

const TIMEOUT_MS = 30 * 60_000;

export interface SweepContext extends ControllerContext {
  readonly allowsAmbient: AmbientRule;
  readonly denyAccounts: readonly string[];
  /** Runs `work` while no other Sweep is in such a call. */
  alone<T>(work: () => Promise<T>): Promise<T>;
}

export type Swept = NonNullable<SweepStatus["clusters"]>[number];

export interface PassResult {
  readonly outcome: Outcome;
  readonly message: string;
  readonly clusters: readonly Swept[];
  readonly unchecked: readonly string[];
  readonly warnings: readonly string[];
  readonly rejectedInputs: readonly string[];
}

export class Pass {
  private readonly blocks = new Map<Entrance, PlatformSpec>();
  private readonly unchecked: string[] = [];
  private clusters: Swept[] = [];
  /** Of the Secrets of each place where wrong passwords lock the account. */
  private readonly versions = new Map<Entrance, string>();
  /** With those of earlier passes, since this one may end before it reaches their places. */
  private rejected: readonly string[];

  constructor(
    private readonly context: SweepContext,
    private readonly sweep: Sweep,
    private readonly signal: AbortSignal,
  ) {
    this.rejected = sweep.status.rejectedInputs ?? [];
  }

  /** It rejects only if it is stopped. */
  async run(): Promise<PassResult> {
    const runtime = new Runtime({ signal: this.signal, timeoutMs: TIMEOUT_MS, dryRun: true, optionName });
    const end = await this.carryOut(runtime).catch((error: unknown) => ({
      outcome: outcomeOf(error),
      message: messageOf(error),
    }));
    runtime.close();
    this.signal.throwIfAborted();
    const rank = ({ decision }: Swept): number => Number(decision === "spared");
    return {
      ...end,
      clusters: this.clusters.toSorted((a, b) => rank(a) - rank(b)),
      unchecked: this.unchecked,
      warnings: [...runtime.warnings],
      rejectedInputs: this.rejected.slice(-2 * this.sweep.spec.places.length),
    };
  }

  private async carryOut(runtime: Runtime): Promise<Pick<PassResult, "outcome" | "message">> {
    const { context, sweep, unchecked } = this;
    const { client } = context.leadership;
    const { criteria: checked, entrances } = checkSpec(sweep.spec);
    const criteria = { ...checked, denyAccounts: context.denyAccounts };
    // Before the search, which may still see a cluster whose request completes meanwhile.
    const requests = await listRequests(client, sweep, true);
    const search = new Search(runtime, criteria);
    await search.carryOut(await this.withAccess(entrances)).finally(() => {
      for (const [entrance, version] of this.versions)
        if (search.rejected.includes(entrance)) this.rejected = [...this.rejected, version];
    });
    unchecked.push(...search.allGaps().map(lineOf));
    const { choices, warnings } = choose(search, criteria);
    for (const warning of warnings) runtime.warn(warning);

    const judged = await this.sparingHub(choices);
    const standing = await this.lessSpared(requests, judged);
    const open = judged.flatMap((choice) => this.openOf(choice, standing) ?? []);
    const fresh = judged.filter(({ remains }) => !openRequestFor(standing, remains));
    this.clusters = [...open, ...fresh.map((choice) => sweptOf(choice))];
    const excess = excessOf(fresh, criteria);
    if (excess) throw new Failure("Refused", excess);
    if (!sweep.spec.dryRun) {
      await this.refuseIfChanged();
      const due = fresh.filter((choice) => choice.action !== "spare");
      const requested = await context.alone(() => this.request(due.filter(({ action }) => action === "destroy")));
      const marks = due.filter(({ action }) => action === "mark");
      const marked = await inParallel(marks, (choice) => this.mark(choice, criteria), 4);
      const spared = fresh.filter(({ action }) => action === "spare").map((choice) => sweptOf(choice));
      this.clusters = [...open, ...requested, ...marked, ...spared];
    }
    return this.conclusion(search);
  }

  /** The places whose Secrets can be read and may be used. Throws if that is none. */
  private async withAccess(entrances: readonly Entrance[]): Promise<Entrance[]> {
    const { context, sweep } = this;
    const { namespace = "" } = sweep.metadata;
    const { client } = context.leadership;
    const errors: unknown[] = [];
    for (const [index, entrance] of entrances.entries()) {
      const { platform } = entrance.site;
      const block = (sweep.spec.places[index] as Readonly<Record<string, PlatformSpec>>)[platform] ?? {};
      try {
        const referring = { platform: { [platform]: block } };
        const { locksOut } = definitionOf(entrance.site).access;
        const version = locksOut && (await versionOfInputs(client, namespace, referencesOf(referring)));
        if (version && this.rejected.includes(version)) throw new Failure("AuthenticationFailed", AWAITS_SECRET);
        const inputs = await readInputs(client, namespace, referring);
        const ambient = context.allowsAmbient({ namespace, platform, inputs, inJob: false });
        const opened = { ...entrance, access: accessOf(block, inputs, ambient) };
        this.blocks.set(opened, block);
        if (version) this.versions.set(opened, version);
      } catch (error) {
        errors.push(error);
        this.unchecked.push(clip(`${entrance.label}: ${messageOf(error)}`));
      }
    }
    if (this.blocks.size === 0) throw errors[0];
    return [...this.blocks.keys()];
  }

  /** Withdraws each of its own requests that has not begun, and whose cluster it now spares. */
  private async lessSpared(requests: readonly Request[], choices: readonly Choice[]): Promise<Request[]> {
    const { context, sweep } = this;
    const standing = new Set(requests);
    for (const parts of partition(choices, clusterOf)) {
      const [main] = parts;
      const request = openRequestFor(requests, main.remains);
      if (!request || !isOwn(sweep, request) || request.status?.startedAt) continue;
      if (main.action !== "spare" || parts.some(({ action }) => action !== "spare")) continue;
      await withdraw(context, sweep, request, main.reason);
      standing.delete(request);
    }
    return [...standing];
  }

  private openOf(choice: Choice, requests: readonly Request[]): Swept | undefined {
    const request = openRequestFor(requests, choice.remains);
    if (!request) return undefined;
    const { name } = request.metadata;
    const phase = request.status?.phase ?? "new";
    return isOwn(this.sweep, request)
      ? sweptOf(choice, { decision: "requested", reason: `its request is ${phase}`, request: name })
      : sweptOf(choice, {
          decision: "spared",
          reason: `it is left to the ClusterDeprovision ${name}, which is ${phase}`,
        });
  }

  /** Spares what this hub runs on or still names. */
  private async sparingHub(choices: readonly Choice[]): Promise<Choice[]> {
    if (choices.every(({ action }) => action === "spare")) return [...choices];
    const { client } = this.context.leadership;
    const [inUse, nodes] = await Promise.all([hubClusters(client), ownNodesReader(client)(false)]);
    return choices.map((choice): Choice => {
      if (choice.action === "spare") return choice;
      const { remains, own, target } = choice;
      const reason =
        (refuseOwnCluster(nodes, remains.infraID, pluck(own, "entry")) && "the operator runs in it") ??
        inUse(remains.infraID) ??
        (this.specOf(choice, target)
          ? undefined
          : "no ClusterDeprovision can name it by an infraID; use the command line");
      return reason ? { remains, own, action: "spare", reason } : choice;
    });
  }

  private specOf({ remains }: Choice, target: Parameters<typeof specFor>[2]): ReturnType<typeof specFor> {
    return specFor(this.sweep, remains, target, this.blocks.get(remains.entrance) ?? {});
  }

  /** The cache may lag behind a `suspend` or a `dryRun`. */
  private async refuseIfChanged(): Promise<void> {
    const { metadata } = this.sweep;
    const now = (await this.context.leadership.client.find(SWEEPS, metadata))?.metadata;
    if (now?.uid !== metadata.uid || now.generation !== metadata.generation || now.deletionTimestamp)
      throw new Failure("Cancelled", "The Sweep has changed.");
  }

  /** A request sees one region, so a cluster's others wait for a later sweep, which looks at all again. */
  private async request(choices: readonly Due[]): Promise<Swept[]> {
    const { context, sweep, signal } = this;
    const { client } = context.leadership;
    // Another Sweep may have made one during the search.
    const requests = choices.length > 0 ? await listRequests(client, sweep, true) : [];
    const one = async (choice: Due): Promise<Swept> => {
      signal.throwIfAborted();
      const open = this.openOf(choice, requests);
      const spec = this.specOf(choice, choice.target);
      if (open || !spec) return open ?? sweptOf(choice);
      return orElse(
        createRequest(client, sweep, choice.remains, spec).then((request) =>
          sweptOf(choice, { decision: "requested", reason: "it is leaked", request }),
        ),
        (error) => sweptOf(choice, { decision: "failed", reason: `its request cannot be created: ${clauseOf(error)}` }),
      );
    };
    const clusters = await inParallel(partition(choices, clusterOf), async ([first, ...others]) => {
      const reason = `it waits until the cluster has gone from ${first.remains.region}`;
      return [await one(first), ...others.map((choice) => sweptOf(choice, { decision: "spared", reason }))];
    });
    return clusters.flat();
  }

  private async mark(choice: Due, criteria: Criteria): Promise<Swept> {
    const { context, signal } = this;
    signal.throwIfAborted();
    const record = new RunRecord(logSink(context.log), {
      command: "operator",
      target: choice.target,
      options: { graceMs: criteria.graceMs },
      approval: "none",
    });
    const limits = { signal, beforeWrite: context.leadership.guard };
    const { decision, reason, gap } = await markCluster(choice, criteria, limits, () => record);
    if (gap) this.unchecked.push(lineOf(gap));
    return sweptOf(choice, { decision: decision === "marked" || decision === "spared" ? decision : "failed", reason });
  }

  private conclusion(search: Search): Pick<PassResult, "outcome" | "message"> {
    const { clusters, unchecked, sweep } = this;
    const summary = summaryOf(clusters, search.where(), SWEEP_DECISIONS);
    const failed = clusters.find(({ decision }) => decision === "failed");
    const fault = failed ? `${failed.infraID}: ${failed.reason}` : unchecked[0] && `There may be more. ${unchecked[0]}`;
    if (fault) return { outcome: "Incomplete", message: `${summary} ${clauseOf(fault)}.` };
    return {
      outcome: clusters.length === 0 ? "NothingFound" : sweep.spec.dryRun ? "Planned" : "Completed",
      message: summary,
    };
  }
}

const lineOf = ({ account, region, kind, reason }: Gap): string =>
  clip(`${[account, region, kind].filter(Boolean).join(" ")}: ${reason}`);

function sweptOf(choice: Choice, verdict?: Pick<Swept, "decision" | "reason" | "request">): Swept {
  const { infraID, place, region } = choice.remains;
  const { decision, reason } = verdict ?? intentOf(choice);
  return {
    infraID: clip(infraID),
    account: place.account,
    region: region ?? undefined,
    decision,
    reason: clip(reason),
    request: verdict?.request,
  };
}
