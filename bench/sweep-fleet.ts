// One sweep of 20 clusters in one account, beside a neighbour.
import { deepStrictEqual, equal } from "node:assert/strict";
import { startAws } from "../test/support/aws.js";
import { figure, measure } from "./support/measure.js";

const CLUSTERS = 20;
/** 60 NAT gateways: AWS takes 10 deletions at once and then one a second, and the last lasts 50 s. */
const FLOOR_SECONDS = 100;

const aws = await startAws();
try {
  await aws.seed("fleet-x7k2p");
  const before = await aws.inventory();
  for (let i = 1; i <= CLUSTERS; i++) await aws.seed(`ci-${i}-x7k2p`);
  const place = ["--platform", "aws", "--region", "us-east-1", "--output", "json"];
  // The emulator takes seconds to load each service that it is asked for the first time.
  await measure(["scan", ...place], { env: aws.env });
  await aws.forgetCalls();
  await aws.configure({ slow: 1, latency: 0.08, throttle: true });
  const emulatorBefore = aws.cpuSeconds();
  const choice = ["--match", "ci-*", "--older-than", "1s", "--max-clusters", String(CLUSTERS), "--yes"];
  const { report, seconds, megabytes } = await measure(["sweep", ...place, ...choice], { env: aws.env });
  const emulator = aws.cpuSeconds() - emulatorBefore;
  equal(report.outcome, "Completed", report.message);
  const calls = await aws.calls();
  await aws.calm();
  deepStrictEqual(await aws.inventory(), before);
  const nats = calls.filter(({ action }) => action === "ec2:DeleteNatGateway");
  figure("seconds", seconds);
  figure(`times the floor of ${FLOOR_SECONDS} s`, seconds / FLOOR_SECONDS, 1.3);
  figure("first NAT gateway deletion, at second", nats[0].time - calls[0].time);
  figure("last NAT gateway deletion, at second", nats.at(-1).time - calls[0].time);
  figure("calls", calls.length);
  figure("refused calls", calls.filter(({ status }) => status >= 400).length);
  figure("emulator's CPU, seconds", emulator);
  figure("peak memory, MB", megabytes);
} finally {
  aws.stop();
}
