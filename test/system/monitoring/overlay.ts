import { parse } from "yaml";
import { read } from "../docs/pages.js";

export const RULES = parse(read("config/overlays/monitoring/rules.yaml")).spec;
export const ALERTS = RULES.groups.flatMap(({ rules }) => rules);
export const DASHBOARD = JSON.parse(read("config/overlays/monitoring/dashboard.json"));
export const PANELS = DASHBOARD.panels.filter(({ type }) => type !== "row");

/** What the Prometheus Operator attaches to the samples of a Pod that the ServiceMonitor selects. */
export const targetLabels = (pod) => ({
  job: "teardown-metrics",
  service: "teardown-metrics",
  endpoint: "metrics",
  namespace: "teardown-system",
  container: "operator",
  pod,
});
