import { expect, test } from "@jest/globals";
import { Registry } from "prom-client";
import { createRequestMetrics } from "../../../src/controllers/deprovision/request-metrics.js";
import { standingOf } from "../../../src/controllers/deprovision/standing.js";

const NOW = new Date().toISOString();
const holding = (type, reason, lastTransitionTime = NOW) => ({
  conditions: [{ type, status: "True", reason, lastTransitionTime }],
});
const FAILED = holding("DeprovisionFailed", "Incomplete");
const ended = (reason, time) => ({ completed: true, phase: "Completed", ...holding("Completed", reason, time) });
const standing = (spec, status, metadata) =>
  standingOf({
    object: {
      apiVersion: "teardown.dev/v1alpha1",
      metadata: { namespace: "a", name: "demo", generation: 2, ...metadata },
    },
    spec: { platform: { aws: {} }, ...spec },
    status: { observedGeneration: 2, ...status },
  });

test.each([
  ["a queued request", {}, { phase: "Pending" }, "Pending"],
  ["a running request", {}, { phase: "Running" }, "Running"],
  ["a retry under way", {}, { phase: "Running", ...FAILED }, "Blocked"],
  ["a failure of an earlier spec", {}, { phase: "Blocked", observedGeneration: 1, ...FAILED }, "Pending"],
  ["a dry run that has just been made real", {}, { phase: "Planned", observedGeneration: 1 }, "Pending"],
  ["a failed dry run", { dryRun: true }, { phase: "Blocked", ...FAILED }, undefined],
  ["a suspended request that had failed", { suspend: true }, FAILED, "Suspended"],
  ["a completed request whose spec has changed", {}, { ...ended("Completed"), observedGeneration: 1 }, undefined],
  ["a request that found nothing", {}, ended("NothingFound"), "FoundNothing"],
  ["a Sweep's request that found nothing", { sweep: {} }, ended("NothingFound"), undefined],
  ["Hive's new request", { approval: "Manual" }, {}, "Pending"],
  ["Hive's request with a plan", { approval: "Manual" }, { target: {}, planID: "b" }, "AwaitingApproval"],
  ["Hive's request with another plan approved", { approvedPlan: "a" }, { target: {}, planID: "b" }, "AwaitingApproval"],
  ["Hive's approved request", { approvedPlan: "b" }, { target: {}, planID: "b" }, "Running"],
  ["Hive's request that is no longer manual", {}, { target: {}, planID: "b" }, "Running"],
])("%s has the state that its stored fields imply", (_, spec, status, state) => {
  expect(standing(spec, status)?.state).toBe(state);
});

test("a request that a finalizer holds after its deletion is not reported", () => {
  expect(standing({}, FAILED, { deletionTimestamp: NOW })).toBeUndefined();
});

test("requests that found nothing in the last day are counted by namespace, and get no series of their own", async () => {
  const registry = new Registry();
  const found = (hours) => standing({}, ended("NothingFound", new Date(Date.now() - hours * 3_600_000).toISOString()));
  createRequestMetrics(registry, () => [0, 23, 25].map(found));
  expect((await registry.metrics()).match(/^teardown.*/gm)).toEqual([
    'teardown_deprovisions_nothing_found{request_namespace="a",platform="aws"} 2',
  ]);
});
