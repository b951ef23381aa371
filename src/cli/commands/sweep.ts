import { Command } from "commander";
import { SWEEP_OPTIONS, type SweepOptions } from "../../operations/options.js";
import { emptySweep, type SweepReport } from "../../operations/sweep/report.js";
import { finish, reportOf } from "../execute.js";
import { addOutputFlags } from "../flags.js";
import { addOptionFlags, optionsOf } from "../option-flags.js";
import { addPlatformFlags, type PlatformFlags } from "../platform-flags.js";
import type { Session } from "../session.js";

interface Flags extends PlatformFlags {
  readonly yes?: boolean;
}

const EXAMPLES = `
Examples:
  teardown sweep --platform aws --region us-east-1 --match 'ci-*' --older-than 2d --dry-run --cost
  teardown sweep --platform aws --all-regions --profile ci --match 'ci-*' --older-than 2d --grace 1d --yes`;

export function sweepCommand(): Command {
  const command = new Command("sweep")
    .summary("destroy the leaked clusters that match")
    .description("Destroys the clusters that match and are old enough, side by side. It shows them and asks first.")
    .optionsGroup("Where:");
  addOptionFlags(addPlatformFlags(command, { all: false, table: SWEEP_OPTIONS }), SWEEP_OPTIONS);
  return addOutputFlags(command, { graph: false })
    .option("-y, --yes", "do not ask first")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: Flags) => {
      const [{ Session }, { sweepDetails }] = await Promise.all([
        import("../session.js"),
        import("../output/sweep.js"),
      ]);
      const session = new Session(flags);
      const show = (report: SweepReport): string[] => sweepDetails(report, session.full);
      const result = await sweepSite(flags, session, show).catch((error: unknown) => emptySweep(reportOf(error)));
      session.close();
      const lines = [`${result.outcome}: ${result.message}`, ...show(result)];
      return finish(result, lines, flags.output, { cancelledCode: session.cancelledCode });
    });
}

async function sweepSite(
  flags: Flags,
  session: Session,
  show: (report: SweepReport) => string[],
): Promise<SweepReport> {
  const [{ sweep }, { searchSite }, { keepHeapSmall }] = await Promise.all([
    import("../../operations/sweep/index.js"),
    import("../search-site.js"),
    import("../heap.js"),
  ]);
  keepHeapSmall();
  const site = searchSite(flags, { regionFromEnvironment: false });
  const options = optionsOf<SweepOptions>(SWEEP_OPTIONS, flags);
  const asks = !flags.yes && !flags.dryRun;
  // What is missing is said before that there is no terminal.
  if (asks && options.match && options.olderThanMs !== undefined) session.requireTerminal();
  const approve: SweepOptions["approve"] = (plan) => {
    const count = plan.clusters.filter(({ decision }) => decision === "planned").length;
    return session.consent([plan.message, ...show(plan), ""], `Sweep ${count} of these, with no way back?`);
  };
  return sweep(site, { ...options, ...session.optionsForMany(), approve: asks ? approve : undefined });
}
