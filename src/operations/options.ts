/**
 * Every option of an operation: its published type, and one row from which its flag, its check, its field in a
 * ClusterDeprovision and Hive's annotation follow. `--help` loads this, so it loads no package.
 */

import { Failure } from "../engine/errors.js";
import type { RunEvent } from "../engine/events.js";
import { parseKeepRule } from "../engine/keep.js";
import type { RunOptions } from "../engine/run.js";
import type { Access } from "../platforms/shared/connection.js";
import { parseOwnerTag } from "../platforms/shared/identifiers.js";
import type { SweepReport } from "./sweep/report.js";

export interface Option {
  /** A `duration` is milliseconds to a program, `tags` a list of `{key, value?}`, and `paths` one or a list. */
  readonly type: "boolean" | "text" | "duration" | "count" | "list" | "tags" | "paths";
  /** The plain form of a text or an item, or a `Failure`. It runs inside the operation, and so for every caller. */
  readonly normalise?: (text: string) => string;
  readonly flag: { readonly usage: string; readonly help: string; readonly group: string };
  /** Without it a ClusterDeprovision has no such field. A new `default` would restart the running Jobs of Hive's. */
  readonly spec?: { readonly name?: string; readonly help: string; readonly default?: boolean | string };
  /** Of a list whose items may hold commas, which then do not part the items of an annotation. */
  readonly commas?: true;
}

/** What only a program can give: callbacks and live objects. */
export type Hook = "signal" | "clock" | "access" | "onEvent" | "approve" | "beforeWrite" | "beforeRediscovery";

export type OptionTable<Options> = { readonly [Name in Exclude<keyof Options, Hook>]-?: Option };

/** An empty value is most often a variable that was not set. */
export function plain(text: string): string {
  if (text.trim() === "") throw new Failure("InvalidInput", "It is empty.");
  return text.trim();
}

const RUNNING = "Running:";
const SAFETY = "What goes and what stays:";
export const CONTROL = "Change control:";

/** More accounts for `denyAccounts`, in every run of a process that has it. */
export const DENY_ACCOUNTS_VARIABLE = "TEARDOWN_DENY_ACCOUNTS";

export interface RecordOptions {
  /** The file to which each write is added, as a line of JSON, before it is sent. */
  readonly record?: string;
  /** Why this is done, for the record. */
  readonly reason?: string;
}

export interface CostOptions {
  /** Estimates what the usage costs, from the prices that the cloud publishes. */
  readonly cost?: boolean;
  /** The file of prices to use in their place. It implies `cost`. */
  readonly prices?: string;
}

export interface DestroyOptions extends Omit<RunOptions, "optionName">, RecordOptions, CostOptions {
  /** More identifiers, each `K=V[,K=V]`. All the pairs of one must match. */
  readonly ownerTags?: readonly string[];
  readonly access?: Access;
}

export const DESTROY_OPTIONS = {
  dryRun: {
    type: "boolean",
    flag: { usage: "--dry-run", help: "show what would be deleted and why, and change nothing", group: RUNNING },
    spec: { help: "Only writes the plan to the status.", default: false },
  },
  keep: {
    type: "list",
    normalise: (text) => parseKeepRule(plain(text)),
    flag: { usage: "--keep <rule>", help: "leave a KIND, an ID or tag:K[=V], and what it uses", group: SAFETY },
    spec: { help: "What to leave, with what it uses. Each is a kind, an ID or tag:K[=V]." },
  },
  ownerTags: {
    type: "list",
    commas: true,
    normalise: (text) =>
      Object.entries(parseOwnerTag(text))
        .map((pair) => pair.join("="))
        .join(),
    flag: { usage: "--owner-tag <K=V[,K=V]>", help: "also delete what has all these tags", group: SAFETY },
    spec: { help: "More identifiers, each K=V[,K=V]. All the pairs of one must match." },
  },
  skipKinds: {
    type: "list",
    normalise: plain,
    flag: { usage: "--skip-kind <kind>", help: "succeed without listing this kind", group: RUNNING },
    spec: { help: "Kinds that are not listed, and do not stand in the way of success." },
  },
  liftProtection: {
    type: "boolean",
    flag: {
      usage: "--lift-protection",
      help: "turn off termination or deletion protection on owned resources",
      group: SAFETY,
    },
    spec: { help: "Turns off termination or deletion protection on owned resources." },
  },
  deleteBackups: {
    type: "boolean",
    flag: { usage: "--delete-backups", help: "also delete what a backup tool has made or restored", group: SAFETY },
    spec: { help: "Deletes what a backup tool has made or restored." },
  },
  expectAccount: {
    type: "text",
    normalise: plain,
    flag: { usage: "--expect-account <id>", help: "refuse in any other account or project", group: SAFETY },
    spec: { help: "Refuses credentials of any other account or project." },
  },
  timeoutMs: {
    type: "duration",
    flag: { usage: "--timeout <duration>", help: "give up after this long", group: RUNNING },
    spec: { name: "timeout", help: "The deadline of one attempt.", default: "1h" },
  },
  exact: {
    type: "boolean",
    flag: {
      usage: "--exact",
      help: "delete nothing that the plan does not list, even if it holds no data",
      group: CONTROL,
    },
    spec: { help: "Deletes nothing that the plan does not list, even if it holds no data." },
  },
  requireClean: {
    type: "boolean",
    flag: { usage: "--require-clean", help: "refuse if anything would be blocked or unchecked", group: CONTROL },
    spec: { help: "Refuses if anything would be blocked or unchecked." },
  },
  checkPermissions: {
    type: "boolean",
    flag: { usage: "--check-permissions", help: "refuse if the plan needs an action that is denied", group: CONTROL },
    spec: { help: "Refuses if the plan needs an action that the credentials lack." },
  },
  denyAccounts: {
    type: "list",
    normalise: plain,
    flag: {
      usage: "--deny-account <id>",
      help: `refuse in this account or project, and in those of $${DENY_ACCOUNTS_VARIABLE}`,
      group: CONTROL,
    },
  },
  record: {
    type: "text",
    flag: { usage: "--record <file>", help: "add each write to this file, before it is sent", group: CONTROL },
  },
  reason: { type: "text", flag: { usage: "--reason <text>", help: "why, for the record", group: CONTROL } },
  cost: {
    type: "boolean",
    flag: { usage: "--cost", help: "estimate the cost, from the cloud's price list", group: RUNNING },
  },
  prices: {
    type: "text",
    flag: { usage: "--prices <file>", help: "estimate the cost, from these prices", group: RUNNING },
  },
} as const satisfies OptionTable<DestroyOptions>;

const {
  dryRun,
  skipKinds,
  timeoutMs,
  exact,
  requireClean,
  record,
  reason,
  cost,
  prices,
  keep,
  liftProtection,
  denyAccounts,
} = DESTROY_OPTIONS;

/** The row of an option that no resource has. */
const row = (type: Option["type"], usage: string, help: string, group: string): Option => ({
  type,
  flag: { usage, help, group },
});

export interface BootstrapOptions extends DestroyOptions {
  /** The file that reaches the cluster. Without it readiness is not checked, and the Node is left. */
  readonly kubeconfig?: string;
  /** Waits this long for bootstrapping to complete. A cluster that cannot be asked then counts as not ready. */
  readonly waitMs?: number;
  /** Skips the check. */
  readonly force?: boolean;
}

const READINESS = "Readiness:";

export const BOOTSTRAP_OPTIONS: OptionTable<BootstrapOptions> = {
  kubeconfig: row(
    "text",
    "--kubeconfig <file>",
    "the way to the cluster (default: auth/kubeconfig in the directory)",
    READINESS,
  ),
  waitMs: row("duration", "--wait <duration>", "wait this long for bootstrapping to complete", READINESS),
  force: row("boolean", "--force", "do not check that bootstrapping is complete", READINESS),
  ...DESTROY_OPTIONS,
};

export interface DeleteClusterOptions
  extends Pick<
      RunOptions,
      "dryRun" | "timeoutMs" | "signal" | "onEvent" | "approve" | "skipKinds" | "exact" | "requireClean"
    >,
    RecordOptions {
  /** Default: that of the kubeconfig's context. */
  readonly namespace?: string;
  /** The file that reaches the management cluster. Default: kubectl's. */
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The file that reaches the cluster to which a self-managed Cluster is moved. Default: a temporary cluster. */
  readonly toKubeconfig?: string;
  readonly toContext?: string;
  /** One or more YAML files of what to install there. Default: what the source runs. */
  readonly providerComponents?: string | readonly string[];
}

const [SOURCE, MOVE] = ["The cluster:", "If it manages itself:"];

export const DELETE_CLUSTER_OPTIONS: OptionTable<DeleteClusterOptions> = {
  namespace: row("text", "-n, --namespace <namespace>", "its namespace (default: the context's)", SOURCE),
  kubeconfig: row(
    "text",
    "--kubeconfig <file>",
    "its management cluster (default: $KUBECONFIG, ~/.kube/config)",
    SOURCE,
  ),
  context: row("text", "--context <name>", "the context in that file", SOURCE),
  toKubeconfig: row(
    "text",
    "--to-kubeconfig <file>",
    "the external cluster (default: a temporary kind or minikube one)",
    MOVE,
  ),
  toContext: row("text", "--to-context <name>", "the context in that file, or else in the first", MOVE),
  providerComponents: row(
    "paths",
    "-p, --provider-components <file>",
    "what to install there, if not what the source runs",
    MOVE,
  ),
  dryRun,
  skipKinds,
  timeoutMs,
  exact,
  requireClean,
  record,
  reason,
};

export interface PlaceOptions {
  /** Searches every region of the account, beginning with the site's. */
  readonly allRegions?: boolean;
  /** Searches these besides the site's. */
  readonly regions?: readonly string[];
  /** Searches the accounts of these roles, and of these profiles, besides that of the usual credentials. */
  readonly roles?: readonly string[];
  readonly profiles?: readonly string[];
  /** Refuses unless each account is one of these. */
  readonly expectAccounts?: readonly string[];
}

interface SearchOptions extends PlaceOptions, CostOptions, Pick<RunOptions, "timeoutMs" | "signal" | "skipKinds"> {
  /** Globs, one of which the infraID must match. */
  readonly match?: readonly string[];
  /** Leaves out a cluster if any of its resources has one of these tags. With no `value`, the key is enough. */
  readonly excludeTags?: readonly { readonly key: string; readonly value?: string }[];
  /** Leaves out a cluster whose oldest dated resource is younger than this, or that has none. */
  readonly olderThanMs?: number;
  /** Counts a cluster with no dated resource as old. */
  readonly includeUndated?: boolean;
}

export interface ScanOptions extends SearchOptions, Pick<RunOptions, "onEvent"> {
  /** The keys of the tags whose values each cluster is to show. */
  readonly showTags?: readonly string[];
}

const [WHERE, WHICH] = ["Where:", "Which clusters:"];
const list = (usage: string, help: string, group: string): Option => ({
  ...row("list", usage, help, group),
  normalise: plain,
});

const SEARCH_OPTIONS: OptionTable<SearchOptions> = {
  regions: list("--region <region>", "AWS: a region", WHERE),
  allRegions: row("boolean", "--all-regions", "every region of the account", WHERE),
  roles: list("--role <arn>", "AWS: the account of this role too", WHERE),
  profiles: list("--profile <name>", "AWS: the account of this profile too", WHERE),
  expectAccounts: list("--expect-account <id>", "refuse if any account or project is not among these", WHERE),
  match: list("--match <glob>", "only those whose infraID matches", WHICH),
  excludeTags: row("tags", "--exclude-tag <K[=V]>", "not those with this tag on any resource", WHICH),
  olderThanMs: row("duration", "--older-than <duration>", "only those whose oldest resource is this old", WHICH),
  includeUndated: row("boolean", "--include-undated", "count remains that carry no date as old", WHICH),
  skipKinds,
  timeoutMs,
  cost,
  prices,
};

export const SCAN_OPTIONS: OptionTable<ScanOptions> = {
  ...SEARCH_OPTIONS,
  showTags: list("--show-tag <key>", "show the values of this tag", RUNNING),
};

export interface SweepOptions
  extends SearchOptions,
    RecordOptions,
    Pick<RunOptions, "dryRun" | "keep" | "liftProtection" | "denyAccounts"> {
  /** Refuses a sweep that would take more. Default 10. */
  readonly maxClusters?: number;
  /** Tags a cluster at one sweep, and destroys it at one that is this much later. */
  readonly graceMs?: number;
  /** Also destroys a cluster of which only data is left. */
  readonly deleteData?: boolean;
  /** Hears the events of the search, and with an infraID those of each run. */
  readonly onEvent?: (event: RunEvent, infraID?: string) => void;
  /** Sees every cluster's plan before anything changes. Resolves to a reason to refuse, or else binds each run to its plan. */
  readonly approve?: (plan: SweepReport) => Promise<string | undefined>;
}

export const SWEEP_OPTIONS: OptionTable<SweepOptions> = {
  ...SEARCH_OPTIONS,
  maxClusters: row("count", "--max-clusters <number>", "refuse if more would go (default: 10)", WHICH),
  graceMs: row("duration", "--grace <duration>", "tag a cluster now, and destroy it at a sweep this much later", WHICH),
  deleteData: row("boolean", "--delete-data", "also those of which only data is left", WHICH),
  dryRun,
  keep,
  liftProtection,
  denyAccounts,
  record,
  reason,
};

/** "--namespace", of "-n, --namespace <namespace>". */
export const longFlag = ({ usage }: { readonly usage: string }): string => /--[\w-]+/.exec(usage)?.[0] ?? usage;

const ALL: Readonly<Record<string, Option>> = {
  ...BOOTSTRAP_OPTIONS,
  ...DELETE_CLUSTER_OPTIONS,
  ...SCAN_OPTIONS,
  ...SWEEP_OPTIONS,
};

export const flagOfOption = (name: string): string => longFlag(ALL[name]?.flag ?? { usage: name });
