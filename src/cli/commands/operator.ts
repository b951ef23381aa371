import { Command, type Option } from "commander";
import type { Address } from "../../controllers/endpoints.js";
import { parseDuration } from "../../engine/duration.js";
import { Failure, messageOf, outcomeOf } from "../../engine/errors.js";
import { deniedAccounts } from "../../operations/denied-accounts.js";
import { DESTROY_OPTIONS } from "../../operations/options.js";
import { EXIT_CODES, exitWith } from "../exit.js";
import { choiceFlag, type LogLevel, listFlag, logLevelFlag, parseCount, valueFlag } from "../flags.js";
import { addJobFlags, type JobFlags, jobSettings } from "../job-flags.js";

interface Flags extends JobFlags {
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly leaseDuration: number;
  readonly concurrency: number;
  readonly runner: "InProcess" | "Job";
  readonly healthAddress: Address | false;
  readonly metricsAddress: Address | false;
  readonly ambientCredentialsNamespaces?: readonly string[][];
  readonly denyAccount?: readonly string[];
  readonly watchHive?: boolean;
  readonly hiveDryRun?: boolean;
  readonly logLevel: LogLevel;
}

const { denyAccounts } = DESTROY_OPTIONS;

const EXAMPLES = `
Examples:
  teardown operator --kubeconfig ~/.kube/config --namespace teardown-system
  teardown operator --watch-hive --runner Job --ambient-credentials-namespaces 'ci-*,ops'`;

function parseAddress(text: string): Address | false {
  if (text.trim() === "0") return false;
  const [, host, port] = /^(\[[\da-f:.]+\]|[\w.-]*):(\d+)$/i.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535) throw new Failure("InvalidInput", "Write HOST:PORT, :PORT or 0.");
  return { host: host?.replace(/[[\]]/g, "") || undefined, port: Number(port) };
}

function parseLease(text: string): number {
  const ms = parseDuration(text);
  if (ms < 1000 || ms > 86_400_000) throw new Failure("InvalidInput", "It must be between 1s and 24h.");
  return ms;
}

function parseNamespace(text: string): string {
  if (!/^[a-z0-9][a-z0-9-]{0,62}$/.test(text.trim()))
    throw new Failure("InvalidInput", "That is not a namespace's name.");
  return text.trim();
}

/** A negation or a regular expression would lend the operator's identity more widely than it seems to. */
function parseGlobs(text: string): string[] {
  const globs = text.split(",").map((glob) => glob.trim());
  if (globs.every((glob) => /^[a-z0-9*?-]+$/.test(glob))) return globs;
  throw new Failure("InvalidInput", "Write namespace names with commas between them. * and ? are the only wildcards.");
}

/** `preset` is written as a user would write it. */
function presetFlag(usage: string, help: string, parse: (text: string) => unknown, preset: string): Option {
  return valueFlag(usage, help, parse).default(parse(preset), preset);
}

export function operatorCommand(): Command {
  const runners = { inprocess: "InProcess", "in-process": "InProcess", job: "Job" };
  const runner = choiceFlag("--runner <runner>", "where attempts run by default", ["InProcess", "Job"], runners);
  const lent = "namespaces that may use the operator's own cloud identity";
  const leaseHome = "of the Lease (default: the context's, else teardown-system)";
  const command = new Command("operator")
    .summary("run the Kubernetes controllers")
    .description("Serves ClusterDeprovisions, Sweeps and Provisionings, once it holds the Lease named teardown.")
    .addOption(valueFlag("--kubeconfig <file>", "default: as kubectl, else the Pod's ServiceAccount"))
    .addOption(valueFlag("--namespace <name>", leaseHome, parseNamespace))
    .addOption(presetFlag("--lease-duration <duration>", "how long a dead leader is waited for", parseLease, "15s"))
    .addOption(
      presetFlag("--concurrency <number>", "the most attempts at work at once in this process", parseCount, "20"),
    )
    .addOption(runner.default("InProcess"))
    .addOption(presetFlag("--health-address <HOST:PORT>", "of /healthz and /readyz; 0 is off", parseAddress, ":8081"))
    .addOption(presetFlag("--metrics-address <HOST:PORT>", "of /metrics; 0 is off", parseAddress, ":8080"))
    .addOption(listFlag("--ambient-credentials-namespaces <globs>", lent, parseGlobs))
    .addOption(listFlag(denyAccounts.flag.usage, denyAccounts.flag.help))
    .option("--watch-hive", "serve Hive's ClusterDeprovisions too")
    .option("--hive-dry-run", "only plan Hive's ClusterDeprovisions, and write the plans as events")
    .addOption(logLevelFlag())
    .addHelpText("after", EXAMPLES)
    .action(operate);
  return addJobFlags(command);
}

async function operate(flags: Flags): Promise<never> {
  const job = jobSettings(flags);
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  // A closing terminal and its shell each send one.
  process.on("SIGHUP", () => stop.abort());
  const [{ serviceLogger, logEvent }, { runOperator }, { keepHeapSmall }] = await Promise.all([
    import("../output/log.js"),
    import("../../controllers/operator.js"),
    import("../heap.js"),
  ]);
  keepHeapSmall();
  const log = serviceLogger(flags.logLevel);
  const { concurrency, runner } = flags;
  const ambientNamespaces = flags.ambientCredentialsNamespaces?.flat() ?? [];
  const hive = flags.hiveDryRun ? "dryRun" : flags.watchHive ? "serve" : "off";
  try {
    await runOperator({
      kubeconfig: flags.kubeconfig,
      namespace: flags.namespace,
      leaseDurationMs: flags.leaseDuration,
      healthAddress: flags.healthAddress || undefined,
      metricsAddress: flags.metricsAddress || undefined,
      log,
      signal: stop.signal,
      deprovision: {
        concurrency,
        runner,
        job,
        ambientNamespaces,
        hive,
        logEvent,
        denyAccounts: deniedAccounts(flags.denyAccount),
      },
    });
  } catch (error) {
    log.error(messageOf(error));
    return exitWith(EXIT_CODES[outcomeOf(error)], "");
  }
  return exitWith(0, "");
}
