/** The alerts on made-up series, under promtool's clock. */
import { expect, test } from "@jest/globals";
import { promtool } from "../../support/prometheus.js";
import { describeOn } from "../../support/rigs.js";
import { anchorsOf, read } from "../docs/pages.js";
import { ALERTS, RULES, targetLabels } from "./overlay.js";

const selector = (name, labels) =>
  `${name}{${Object.entries(labels)
    .map(([label, value]) => `${label}=${JSON.stringify(value)}`)
    .join(",")}}`;
/** `values` has one sample a minute, in promtool's notation. */
const series = (name, labels, values, pod = "a") => ({
  series: selector(`teardown_${name}`, { ...targetLabels(pod), instance: pod, ...labels }),
  values,
});

const OURS = { api_group: "teardown.dev", request_namespace: "team-a", request: "demo", platform: "aws" };
const HIVES = { ...OURS, api_group: "hive.openshift.io" };
const OTHER = { ...OURS, request_namespace: "team-b" };
const TEAM = { request_namespace: "team-a", platform: "aws" };
const NIGHTLY = { sweep_namespace: "ci", sweep: "nightly" };
const AWS = { platform: "aws" };
const BLOCKED = "request_blocked_timestamp_seconds";
const WAITING = { state: "AwaitingApproval" };

/** Each has the alert, what it does, the series, and by minute the labels of all that fire. */
const CASES = [
  [
    "TeardownNoLeader",
    "fires once only standbys have been left for ten minutes",
    [series("leader", {}, "1x5 stale"), series("leader", {}, "0x19 1x10", "b")],
    { 5: [], 15: [], 17: [{}], 21: [] },
  ],
  ["TeardownNoLeader", "fires when nothing is scraped", [], { 9: [], 11: [{}] }],
  [
    "TeardownBlocked",
    "tells apart requests of one name, and clears for the one that completes",
    [series(BLOCKED, OURS, "0x70 stale"), series(BLOCKED, HIVES, "0x90"), series(BLOCKED, OTHER, "_x20 1200x70")],
    { 60: [], 65: [OURS, HIVES], 75: [HIVES], 85: [HIVES, OTHER] },
  ],
  [
    "TeardownBlocked",
    "goes on firing through a failover",
    [series(BLOCKED, OURS, "0x70 stale"), series(BLOCKED, OURS, "_x73 0x10", "b")],
    { 70: [OURS], 71: [OURS], 72: [OURS], 73: [OURS], 80: [OURS] },
  ],
  [
    "TeardownBlocked",
    "counts from the stored time, not from the first scrape",
    [series(BLOCKED, OURS, "_x100 0x10")],
    { 99: [], 104: [OURS] },
  ],
  [
    "TeardownBlocked",
    "never fires for a request that recovers at the end of its hour",
    [series(BLOCKED, OURS, "0x60 stale")],
    { 61: [], 62: [], 63: [], 64: [], 65: [] },
  ],
  [
    "TeardownAwaitingApproval",
    "fires after half an hour, across a failover, until the plan is approved",
    [
      series("request_state", { ...OURS, ...WAITING }, "1x20 stale"),
      series("request_state", { ...OURS, ...WAITING }, "_x22 1x18 stale", "b"),
      series("request_state", { ...OURS, state: "Running" }, "_x41 1x60", "b"),
      series("request_state", { ...HIVES, ...WAITING }, "1x10 stale"),
      series("request_state", { ...OTHER, state: "Suspended" }, "1x90"),
    ],
    { 29: [], 31: [OURS], 45: [], 90: [] },
  ],
  [
    "TeardownNothingFound",
    "fires at once, across a failover, until the request is no longer counted",
    [
      series("deprovisions_nothing_found", TEAM, "_x5 1x5 stale"),
      series("deprovisions_nothing_found", TEAM, "_x12 2x8 stale", "b"),
    ],
    { 4: [], 5: [TEAM], 11: [TEAM], 20: [TEAM], 25: [] },
  ],
  [
    "TeardownSweepFailing",
    "names the Sweep that fails, whatever the reason, until it succeeds",
    [
      series("sweep_failing", { ...NIGHTLY, reason: "Incomplete" }, "1x9 stale"),
      series("sweep_failing", { ...NIGHTLY, reason: "Refused" }, "_x11 1x19 stale", "b"),
      series("sweep_failing", { ...NIGHTLY, reason: "Completed" }, "_x31 0x30", "b"),
      series("sweep_failing", { ...NIGHTLY, sweep: "weekly", reason: "NothingFound" }, "0x60"),
    ],
    { 14: [], 16: [NIGHTLY], 35: [], 60: [] },
  ],
  [
    "TeardownAbandoned",
    "fires for an hour after a deletion",
    [
      series("abandoned_runs_total", { cause: "ResourceDeleted" }, "0x9 1x70"),
      series("abandoned_runs_total", { cause: "NamespaceDeleted" }, "0x80"),
    ],
    { 9: [], 10: [{ cause: "ResourceDeleted" }], 65: [{ cause: "ResourceDeleted" }], 72: [] },
  ],
  [
    "TeardownQueueStuck",
    "fires only for a queue that has not emptied in an hour",
    [series("queue_depth", {}, "3x49 0 2x69 0x5")],
    { 70: [], 112: [{}], 122: [] },
  ],
  [
    "TeardownThrottled",
    "fires for the platform that throttles more than a tenth",
    [
      series("cloud_calls_total", { ...AWS, action: "a", result: "ok" }, "0+80x60"),
      series("cloud_calls_total", { ...AWS, action: "a", result: "throttled" }, "0+20x30 600x30"),
      series("cloud_throttles_total", AWS, "0+20x30 600x30"),
      series("cloud_calls_total", { platform: "gcp", action: "a", result: "ok" }, "0+95x60"),
      series("cloud_calls_total", { platform: "gcp", action: "a", result: "throttled" }, "0+5x60"),
      series("cloud_throttles_total", { platform: "gcp" }, "0+5x60"),
    ],
    { 14: [], 20: [AWS], 45: [] },
  ],
];

test("each alert has a case in which it fires and one in which it does not", () => {
  const having = (fires) =>
    new Set(
      CASES.filter(([, , , at]) => Object.values(at).some(({ length }) => length > 0 === fires)).map(([name]) => name),
    );
  const all = new Set(ALERTS.map(({ alert }) => alert));
  expect([having(true), having(false)]).toEqual([all, all]);
});

test.each(ALERTS)(
  "$alert links to its own part of troubleshooting, and is in the manual's list",
  ({ alert, annotations }) => {
    const [page, anchor] = annotations.runbook_url.split("#");
    expect([page, anchor]).toEqual(["docs/troubleshooting.md", alert.toLowerCase()]);
    expect(anchorsOf(page)).toContain(anchor);
    expect(read("docs/monitoring.md")).toContain(`](troubleshooting.md#${anchor})`);
  },
);

describeOn("prometheus", "under promtool", () => {
  test.each(CASES)("%s %s", (alertname, _, input_series, firing) => {
    const fixed = { alertname, alertstate: "firing" };
    const { labels } = ALERTS.find(({ alert }) => alert === alertname);
    const promql_expr_test = Object.entries(firing).map(([minute, all]) => ({
      expr: selector("ALERTS", fixed),
      eval_time: `${minute}m`,
      exp_samples: all.map((own) => ({ labels: selector("ALERTS", { ...fixed, ...labels, ...own }), value: 1 })),
    }));
    const cases = { rule_files: ["rules.yaml"], tests: [{ interval: "1m", input_series, promql_expr_test }] };
    const result = promtool(["test", "rules", "cases.yaml"], { "rules.yaml": RULES, "cases.yaml": cases });
    expect(result).toEqual({ code: 0, output: expect.stringContaining("SUCCESS") });
  });
});
