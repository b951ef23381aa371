// A scan of 300 whole clusters in one region.
import { equal } from "node:assert/strict";
import { startAws } from "../test/support/aws.js";
import { figure, measure } from "./support/measure.js";

const CLUSTERS = Number(process.env.CLUSTERS ?? 300);

const aws = await startAws();
try {
  for (let i = 1; i <= CLUSTERS; i++) await aws.seed(`ci-${i}-x7k2p`, "--zones", "1", "--workers", "1");
  await aws.configure({ page: 1000 });
  await aws.forgetCalls();
  const args = ["scan", "--platform", "aws", "--region", "us-east-1", "--output", "json"];
  const { report, seconds, megabytes } = await measure(args, { env: aws.env });
  equal(report.outcome, "Completed", report.message);
  equal(report.clusters.length, CLUSTERS);
  const calls = await aws.calls();
  figure(
    "resources",
    report.clusters.flatMap(({ counts }) => Object.values(counts)).reduce((a, b) => a + b),
  );
  figure("seconds", seconds);
  figure("calls a cluster", calls.length / CLUSTERS, 4);
  figure("peak memory, MB", megabytes, 200);
} finally {
  aws.stop();
}
