import { deepStrictEqual, equal } from "node:assert/strict";
import { startAws } from "../../test/support/aws.js";
import { figure, keepTimeline, measure } from "./measure.js";

/** The emulator's slowest single deletion, that of a NAT gateway. */
const FLOOR_SECONDS = 50;
const MASTERS = 3;

/** Destroys one cluster beside a neighbour, with the emulator as slow and as strict as AWS. */
export async function destroyOne({ machines, roles, atMost }) {
  const aws = await startAws();
  try {
    await aws.seed("alpha-x7k2p-2", "--cluster-name", "myalpha");
    for (let role = 0; role < roles; role++) {
      await aws.api("iam").create_role({ RoleName: `unrelated-${role}`, AssumeRolePolicyDocument: "{}" });
    }
    const before = await aws.inventory();
    const dir = await aws.seed("alpha-x7k2p", "--workers", String(machines - MASTERS));
    const args = ["destroy", "cluster", "--dir", dir, "--output", "json"];
    // The emulator takes seconds to load each service that it is asked for the first time.
    await measure([...args, "--dry-run"], { env: aws.env });
    await aws.forgetCalls();
    await aws.configure({ slow: 1, latency: 0.08, throttle: true });
    const { report, seconds, megabytes } = await measure(args, { env: aws.env });
    equal(report.outcome, "Completed", report.message);
    deepStrictEqual(await aws.inventory(), before);
    const calls = await aws.calls();
    keepTimeline(calls);
    figure("seconds", seconds);
    figure(`times the floor of ${FLOOR_SECONDS} s`, seconds / FLOOR_SECONDS, atMost.ratio);
    figure("calls", calls.length, atMost.calls);
    figure("refused calls", calls.filter(({ status }) => status >= 400).length, atMost.refused);
    figure("peak memory, MB", megabytes, atMost.megabytes);
  } finally {
    aws.stop();
  }
}
