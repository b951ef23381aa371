import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { startAws } from "../../test/support/aws.js";
import { startKube } from "../../test/support/kube.js";
import { deprovision, secret, startOperator } from "../../test/support/operator.js";
import { figure, keepTimeline, longestLeaseGap, memoryProbe } from "./measure.js";

const GIVE_UP_SECONDS = 900;

/** That many ClusterDeprovisions at once on one account, beside a neighbour. */
export async function destroyFleet({ clusters, atMost }) {
  /** Of a cluster's 3 NAT gateways. AWS takes 10 deletions at once and then one a second, and the last lasts 50 s. */
  const floor = 3 * clusters - 10 + 50;
  const [kube, aws] = await Promise.all([startKube(), startAws()]);
  let operator;
  try {
    const kubeconfig = await kube.install();
    await aws.seed("fleet-x7k2p");
    const before = await aws.inventory();
    const requests = [];
    await kube.apply(secret("default", "aws", { aws_access_key_id: "AKIATENANT", aws_secret_access_key: "dummy" }));
    for (let i = 1; i <= clusters; i++) {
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
    operator = await startOperator(kubeconfig, {
      flags: ["--lease-duration", "15s"],
      env: { ...aws.env, ...memory.env },
    });
    await aws.configure({ slow: 1, latency: 0.08, throttle: true });

    kube.forgetAudit();
    const [began, emulatorBefore] = [performance.now(), aws.cpuSeconds()];
    const elapsed = () => (performance.now() - began) / 1000;
    await kube.apply(...requests);
    const completed = () => operator.log().split('"reason":"Completed"').length - 1;
    while (completed() < clusters && elapsed() < GIVE_UP_SECONDS) await pause(200);
    const [seconds, emulator] = [elapsed(), aws.cpuSeconds() - emulatorBefore];
    const attempts = await operator.metric("teardown_runs_total");
    const cpu = await operator.metric("process_cpu_seconds_total");
    const [audit, ended] = [kube.audit(), Date.now()];
    await operator.stop();
    const calls = await aws.calls();
    const throttled = calls.filter(({ code }) => /Throttl|RequestLimitExceeded/.test(code ?? ""));
    await aws.calm();
    keepTimeline(calls);

    figure("clusters not completed", clusters - completed(), 0);
    figure("differences from the neighbour alone", isDeepStrictEqual(await aws.inventory(), before) ? 0 : 1, 0);
    figure("attempts", attempts, clusters);
    figure("seconds", seconds);
    figure(`times the floor of ${floor} s`, seconds / floor, atMost.ratio);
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
    figure("throttled calls, %", (100 * throttled.length) / calls.length, atMost.throttled);
    figure("times the Lease was lost", operator.log().split("No longer leading").length - 1, 0);
    figure("longest gap between renewals, s", longestLeaseGap(audit, ended), 5);
    figure("writes to Kubernetes", kube.writes().length);
    figure("operator's CPU, seconds", cpu);
    figure("operator's peak memory, MB", memory.megabytes(), atMost.megabytes);
  } finally {
    await operator?.stop();
    aws.stop();
    await kube.stop();
  }
}
