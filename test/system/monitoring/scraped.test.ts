/** A real Prometheus scrapes a leader and a standby, and each panel and alert is asked what it makes of them. */
import { afterAll, expect, test } from "@jest/globals";
import { deleteDeployment, installHive } from "../../contract/requests.js";
import { until } from "../../support/command.js";
import { DEPROVISIONS, deprovision, secret, startOperator, untilStatus } from "../../support/operator.js";
import { startPrometheus } from "../../support/prometheus.js";
import { describeOn } from "../../support/rigs.js";
import { read } from "../docs/pages.js";
import { pendingPod, setPodStatus } from "../operator/pod.js";
import { AWS, holds, pause, SPEC, useWorld, WRONG_KEYS } from "../operator/world.js";
import { ALERTS, DASHBOARD, PANELS, RULES, targetLabels } from "./overlay.js";

const [OURS, HIVE] = ["teardown.dev", "hive.openshift.io"];
const FLAGS = ["--watch-hive", "--concurrency", "1", "--job-image", "registry.example/teardown:test"];
const WRONG = { aws: { ...AWS.aws, credentialsSecretRef: { name: "wrong" } } };
const HOUR = 3600;
const RANGE = 600;

const between = (least, most) => ({
  asymmetricMatch: (value) => value >= least && value <= most,
  toString: () => "between",
  toAsymmetricMatcher: () => `between ${least} and ${most}`,
  $$typeof: Symbol.for("jest.asymmetricMatcher"),
});
const POSITIVE = between(Number.MIN_VALUE, Number.MAX_VALUE);
const only = (value) => [{ value }];
const hoursAgo = (hours) => `${new Date(Date.now() - hours * HOUR * 1000).toISOString().slice(0, 19)}Z`;

/** Prometheus is a scrape behind. Past the wait, the check's own failure is thrown. */
async function eventually(check) {
  const passes = () =>
    check().then(
      () => true,
      () => pause(400),
    );
  await until("the samples", passes, 90_000).catch(check);
}

function expectSamples(found, wanted, what) {
  expect({ [what]: found }).toEqual({ [what]: expect.arrayContaining(wanted) });
  expect({ [what]: found.length }).toEqual({ [what]: wanted.length });
}

describeOn("prometheus", "with Prometheus scraping the operator", () => {
  const world = useWorld(({ kube }) => installHive(kube));
  let prometheus, standby;
  afterAll(() => Promise.all([prometheus?.stop(), standby?.stop()]));

  const request = (api_group, request) => ({ api_group, request_namespace: world.ns, request, platform: "aws" });
  const sweep = (sweep) => ({ sweep_namespace: world.ns, sweep });
  const ours = (name, spec) => deprovision(world.ns, name, { ...SPEC, ...spec });
  async function hives(name, spec, annotations) {
    const object = { ...ours(name, spec), apiVersion: `${HIVE}/v1` };
    object.metadata.ownerReferences = await deleteDeployment(world.kube, object, annotations);
    return object;
  }
  const sweepOf = (name, place) => ({
    apiVersion: "teardown.dev/v1alpha1",
    kind: "Sweep",
    metadata: { namespace: world.ns, name },
    spec: { schedule: "0 0 29 2 *", match: ["ci-*"], olderThan: "2d", places: [place] },
  });
  /** Writes a status as an earlier leader left it. */
  function store(group, name, status, type, reason, hours) {
    const conditions = [{ type, status: "True", reason, message: "As stored.", lastTransitionTime: hoursAgo(hours) }];
    const patch = ["--subresource=status", "--type=merge", "-p", JSON.stringify({ status: { ...status, conditions } })];
    return world.kube.kubectl("patch", `clusterdeprovisions.${group}`, name, "-n", world.ns, ...patch);
  }

  /** Grafana's part: it fills in the variables. */
  const filled = (expr, namespaces = ".*") =>
    expr.replaceAll("$request_namespace", namespaces).replace(/\$__(range|interval|rate_interval)/g, `${RANGE}s`);
  const panel = (title, namespaces) =>
    Promise.all(
      PANELS.find((one) => one.title === title).targets.map(({ expr }) => prometheus.query(filled(expr, namespaces))),
    );
  const unchecked = new Set([...PANELS.map(({ title }) => title), ...ALERTS.map(({ alert }) => alert)]);
  /** `wanted` has all samples of each alert's expression, and for each panel a list of those of its queries. */
  async function expectShown(wanted) {
    for (const [name, samples] of Object.entries(wanted)) {
      const rule = ALERTS.find(({ alert }) => alert === name);
      await eventually(async () => {
        if (rule) return expectSamples(await prometheus.query(rule.expr), samples, name);
        for (const [index, found] of (await panel(name)).entries()) expectSamples(found, samples[index], name);
      });
      unchecked.delete(name);
    }
  }

  test("every panel and alert shows what the operator does, and the next leader shows the same", async () => {
    const { kube, aws, ns } = world;
    const aged = (hours) => between(hours * HOUR, hours * HOUR + RANGE);

    // What an earlier leader left: two blocked requests of one name, and one that found nothing long ago.
    await kube.apply(
      secret(ns, "wrong", WRONG_KEYS),
      ours("twin", { platform: WRONG }),
      await hives("twin", { platform: WRONG }),
      ours("old"),
    );
    await Promise.all([
      store(OURS, "twin", { phase: "Blocked", observedGeneration: 1 }, "DeprovisionFailed", "AuthenticationFailed", 2),
      store(HIVE, "twin", {}, "DeprovisionFailed", "AuthenticationFailed", 3),
      store(
        OURS,
        "old",
        { phase: "Completed", completed: true, observedGeneration: 1 },
        "Completed",
        "NothingFound",
        25,
      ),
    ]);
    const leader = await world.start(...FLAGS);
    standby = await startOperator(world.kubeconfig, {
      flags: [...FLAGS, "--lease-duration", "60s"],
      env: aws.env,
      lead: false,
    });
    const static_configs = Object.entries({ leader, standby }).map(([pod, { address }]) => ({
      targets: [address],
      labels: targetLabels(pod),
    }));
    prometheus = await startPrometheus(RULES, { job_name: "teardown", static_configs });
    const blocked = [
      { ...request(OURS, "twin"), value: aged(2) },
      { ...request(HIVE, "twin"), value: aged(3) },
    ];
    await expectShown({
      Leaders: [only(1)],
      TeardownBlocked: blocked,
      TeardownNoLeader: [],
      TeardownNothingFound: [],
      TeardownAbandoned: [],
      TeardownThrottled: [],
      "Found nothing": [only(0)],
      "Awaiting approval": [only(0)],
      Abandoned: [only(0)],
    });

    // A cloud that throttles all, so that one request holds the only turn and another waits for it.
    await aws.configure({ faults: [{ action: "^ec2:", rate: 1, code: "RequestLimitExceeded", status: 503 }] });
    await kube.apply(ours("first"), ours("second"));
    await expectShown({
      TeardownQueueStuck: only(between(1, 3)),
      Turns: [only(1), only(0), only(between(1, 3))],
      // It may pass 1, since `rate` misses the first call of each action.
      TeardownThrottled: [{ platform: "aws", value: between(0.1, 2) }],
      Throttled: [[{ platform: "aws", value: between(0.1, 1) }]],
    });
    await kube.kubectl("delete", DEPROVISIONS, "first", "second", "-n", ns);
    await aws.calm();
    await expectShown({
      TeardownAbandoned: [{ cause: "ResourceDeleted", value: between(2, 2.5) }],
      Abandoned: [only(2)],
    });

    // One request in each other state.
    await Promise.all([world.seedVpc(), world.seedVpc("done-x7k2p")]);
    await kube.apply(
      ours("done", { infraID: "done-x7k2p" }),
      ours("job", { runner: "Job" }),
      ours("manual", { approval: "Manual" }),
      await hives("manual", {}, { "teardown.dev/approval": "Manual" }),
      ours("typo", { infraID: "demo-x7k2q" }),
      ours("held", { suspend: true }),
      ours("dry", { dryRun: true, platform: WRONG }),
      {
        ...ours("ibm", {
          platform: {
            ibmcloud: { region: "us-south", baseDomain: "example.com", credentialsSecretRef: { name: "ibm" } },
          },
        }),
        apiVersion: `${HIVE}/v1`,
      },
      sweepOf("sound", AWS),
      sweepOf("broken", WRONG),
    );
    await setPodStatus(world, await pendingPod(world), "Pending", {
      waiting: { reason: "ErrImagePull", message: "denied" },
    });
    const { total } = (await untilStatus(kube, ns, "done", holds("Completed"))).status.progress;
    const { nextSweepTime } = (await untilStatus(kube, ns, "sound", holds("Ready"), "sweeps.teardown.dev")).status;
    const young = between(0, RANGE);
    const both = (value) => ["sound", "broken"].map((name) => ({ ...sweep(name), value }));
    const stored = {
      "Unfinished requests": [
        [
          { ...request(OURS, "twin"), state: "Blocked", reason: "AuthenticationFailed", value: young },
          { ...request(HIVE, "twin"), state: "Blocked", reason: "AuthenticationFailed", value: young },
          { ...request(OURS, "job"), state: "Blocked", reason: "JobBlocked", value: young },
          { ...request(OURS, "manual"), state: "AwaitingApproval", value: young },
          { ...request(HIVE, "manual"), state: "AwaitingApproval", value: young },
          { ...request(OURS, "held"), state: "Suspended", value: young },
        ],
        [...blocked, { ...request(OURS, "job"), value: young }],
        ["job", "manual"].map((name) => ({ ...request(OURS, name), value: total })),
      ],
      Unfinished: [only(6)],
      Blocked: [only(3)],
      "Awaiting approval": [only(2)],
      "Found nothing": [only(1)],
      "Failing sweeps": [only(1)],
      "Not served": [only(1)],
      "Requests by state": [
        Object.entries({ Blocked: 3, AwaitingApproval: 2, Suspended: 1 }).map(([state, value]) => ({ state, value })),
      ],
      "Resources left": [[{ platform: "aws", value: 2 * total }]],
      Sweeps: [
        [
          { ...sweep("sound"), reason: "NothingFound", value: 0 },
          { ...sweep("broken"), reason: expect.stringMatching(/^(AuthenticationFailed|Incomplete)$/), value: 1 },
        ],
        ...Array(4).fill(both(0)),
        both(Date.parse(nextSweepTime)),
      ],
      TeardownBlocked: blocked,
      TeardownAwaitingApproval: [OURS, HIVE].map((group) => ({ ...request(group, "manual"), value: 1 })),
      TeardownNothingFound: [{ request_namespace: ns, platform: "aws", value: 1 }],
      TeardownSweepFailing: [{ ...sweep("broken"), value: 1 }],
    };
    await expectShown(stored);
    const seconds = await leader.metric("teardown_run_duration_seconds_sum", 'outcome="Completed"');
    const answered = await leader.metric("teardown_cloud_calls_total", 'result="ok"');
    const replicas = (value) =>
      static_configs.map(({ targets: [instance], labels }) => ({ ...labels, instance, value }));
    await expectShown({
      "Attempts ended": [
        Object.entries({ Completed: 1, NothingFound: 1, Planned: 2, AuthenticationFailed: POSITIVE }).map(
          ([outcome, value]) => ({ outcome, value }),
        ),
      ],
      "Resources deleted": [[{ platform: "aws", value: total }]],
      "Time to complete": [[{ platform: "aws", value: expect.closeTo(seconds) }]],
      "Cloud requests": [
        Object.entries({
          ok: between(1 / RANGE, (answered * 2) / RANGE),
          throttled: POSITIVE,
          badCredentials: POSITIVE,
        }).map(([result, value]) => ({ platform: "aws", result, value })),
      ],
      Memory: [replicas(between(2e7, 1e9))],
      CPU: [replicas(between(1e-5, 1))],
    });

    // The dashboard's choice of namespaces.
    const [, match, label] = /^label_values\((.*), (\w+)\)$/.exec(DASHBOARD.templating.list[1].query);
    expect(await prometheus.ask(`label/${label}/values`, { "match[]": match })).toEqual([ns]);
    for (const { title } of PANELS.filter(({ targets }) => targets[0].expr.includes("$request_namespace"))) {
      const shown = async (namespaces) => (await panel(title, namespaces)).flat().filter(({ value }) => value !== 0);
      await eventually(async () =>
        expect([title, (await shown(ns)).length > 0, await shown("other")]).toEqual([title, true, []]),
      );
    }

    // What a person is told.
    await eventually(async () => {
      const told = (await prometheus.ask("alerts")).alerts.map(
        ({ labels, annotations }) => `${labels.alertname}: ${annotations.summary} ${annotations.description}`,
      );
      const lines = [
        ...[OURS, HIVE].flatMap((group) => [
          `^TeardownBlocked: .* ${ns}/twin .* clusterdeprovisions.${group} twin -n ${ns}$`,
          `^TeardownAwaitingApproval: .* ${ns}/manual .* clusterdeprovisions.${group} manual -n ${ns}$`,
        ]),
        `^TeardownNothingFound: 1 .* in ${ns} .* aws.* -n ${ns} `,
        `^TeardownSweepFailing: .* ${ns}/broken .* broken -n ${ns}$`,
      ];
      expect(told).toEqual(expect.arrayContaining(lines.map((line) => expect.stringMatching(line))));
    });
    const exposed = (await (await leader.fetch("/metrics")).text()).match(/(?<=^# TYPE )teardown_\w+/gm);
    expect(new Set(read("docs/monitoring.md").match(/teardown_\w+/g))).toEqual(new Set(exposed));

    // The next leader has only what is stored.
    await leader.stop();
    await standby.logged('"Leading"');
    const named = async () =>
      (await prometheus.query("teardown_request_state")).map(
        ({ pod, api_group, request }) => `${pod} ${api_group} ${request}`,
      );
    await eventually(async () => expect(await named()).toEqual(Array(6).fill(expect.stringMatching(/^standby /))));
    await expectShown(stored);
    await eventually(async () => expect(await standby.metric("teardown_deprovisions_blocked")).toBe(3));

    // Series go with a request that completes or is deleted, and with the last leader.
    await kube.kubectl("delete", DEPROVISIONS, "twin", "job", "manual", "held", "typo", "dry", "-n", ns);
    await kube.kubectl("delete", `clusterdeprovisions.${HIVE}`, "twin", "-n", ns);
    await eventually(async () => expect(await named()).toEqual([`standby ${HIVE} manual`]));
    const { annotations } = (await kube.get(`clusterdeprovisions.${HIVE}`, "manual", "-n", ns)).metadata;
    await kube.kubectl(
      "annotate",
      "clusterdeployment",
      "manual",
      "-n",
      ns,
      `teardown.dev/approvedPlan=${annotations["teardown.dev/plan-id"]}`,
    );
    await expectShown({
      "Unfinished requests": [[], [], []],
      Unfinished: [only(0)],
      "Found nothing": [only(0)],
      TeardownQueueStuck: [],
    });
    await world.expectOnlyNeighbour();
    await standby.stop();
    await expectShown({ TeardownNoLeader: only(1), Leaders: [only(0)], Unfinished: [[]], "Failing sweeps": [[]] });
    expect([...unchecked]).toEqual([]);
  }, 480_000);
});
