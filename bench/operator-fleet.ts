// 20 ClusterDeprovisions at once on one account, beside a neighbour.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { startAws } from "../test/support/aws.js";
import { startKube } from "../test/support/kube.js";
import { deprovision, secret, startOperator } from "../test/support/operator.js";
import { figure, memoryProbe } from "./support/measure.js";

const CLUSTERS = 20;
/** 60 NAT gateways: AWS takes 10 deletions at once and then one a second, and the last lasts 50 s. */
const FLOOR_SECONDS = 100;
const GIVE_UP_SECONDS = 900;

const [kube, aws] = await Promise.all([startKube(), startAws()]);
let operator;
try {
  const kubeconfig = await kube.install();
  await aws.seed("fleet-x7k2p");
  const before = await aws.inventory();
  const requests = [];
  await kube.apply(secret("default", "aws", { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" }));
  for (let i = 1; i <= CLUSTERS; i++) {
    const name = `fleet${i}-x7k2p`;
    await kube.apply(
      secret("default", name, { "metadata.json": readFileSync(join(await aws.seed(name), "metadata.json"), "utf8") }),
    );
    requests.push(
      deprovision("default", name, {
        metadataJSONSecretRef: { name },
        platform: { aws: { credentialsSecretRef: { name: "aws" } } },
      }),
    );
  }
  const memory = memoryProbe();
  operator = await startOperator(kubeconfig, { env: { ...aws.env, ...memory.env } });
  await aws.configure({ slow: 1, latency: 0.08, throttle: true });

  kube.forgetAudit();
  const [began, emulatorBefore] = [performance.now(), aws.cpuSeconds()];
  const elapsed = () => (performance.now() - began) / 1000;
  await kube.apply(...requests);
  const completed = () => operator.log().split('"reason":"Completed"').length - 1;
  while (completed() < CLUSTERS && elapsed() < GIVE_UP_SECONDS) await pause(200);
  const [seconds, emulator] = [elapsed(), aws.cpuSeconds() - emulatorBefore];
  const attempts = await operator.metric("teardown_runs_total");
  const cpu = await operator.metric("process_cpu_seconds_total");
  await operator.stop();
  const calls = await aws.calls();
  const throttled = calls.filter(({ code }) => /Throttl|RequestLimitExceeded/.test(code ?? ""));
  await aws.calm();

  figure("clusters not completed", CLUSTERS - completed(), 0);
  figure("differences from the neighbour alone", isDeepStrictEqual(await aws.inventory(), before) ? 0 : 1, 0);
  figure("attempts", attempts, CLUSTERS);
  figure("seconds", seconds);
  figure("ratio to the floor", seconds / FLOOR_SECONDS, 1.3);
  figure("calls", calls.length);
  figure("calls a second", calls.length / seconds);
  figure("emulator's CPU, seconds", emulator);
  const nats = calls.filter(({ action }) => action === "ec2:DeleteNatGateway");
  figure("first NAT gateway deletion, at second", nats[0].time - calls[0].time);
  figure("last NAT gateway deletion, at second", nats.at(-1).time - calls[0].time);
  for (const service of ["iam", "route53", "elasticloadbalancing", "tagging"]) {
    figure(`calls to ${service}`, calls.filter(({ action }) => action.startsWith(`${service}:`)).length);
  }
  figure("refused calls", calls.filter(({ status }) => status >= 400).length);
  figure("throttled calls, %", (100 * throttled.length) / calls.length, 2);
  figure("writes to Kubernetes", kube.writes().length);
  figure("operator's CPU, seconds", cpu);
  figure("operator's peak memory, MB", memory.megabytes(), 400);
} finally {
  await operator?.stop();
  aws.stop();
  await kube.stop();
}
