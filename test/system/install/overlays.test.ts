import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { parseAllDocuments } from "yaml";
import { ROOT, SEALED_ENV } from "../../support/command.js";
import { DASHBOARD, PANELS } from "../monitoring/overlay.js";

const build = (dir) =>
  parseAllDocuments(execFileSync("kubectl", ["kustomize", dir], { cwd: ROOT, env: SEALED_ENV, encoding: "utf8" })).map(
    (one) => one.toJS(),
  );

test("the overlays fit the Deployment", () => {
  const { template } = build("config/overlays/hive").find(({ kind }) => kind === "Deployment").spec;
  const { Service, ServiceMonitor } = Object.fromEntries(
    build("config/overlays/monitoring").map((one) => [one.kind, one]),
  );
  expect(template.spec.containers[0].args).toContain("--watch-hive");
  expect(template.metadata.labels).toMatchObject(Service.spec.selector);
  expect(template.spec.containers[0].ports.map(({ name }) => name)).toContain(Service.spec.ports[0].targetPort);
  expect(Service.metadata.labels).toMatchObject(ServiceMonitor.spec.selector.matchLabels);
});

test("the dashboard is shipped for Grafana's sidecar, and asks only the data source that the viewer chooses", () => {
  const { metadata, data } = build("config/overlays/monitoring").find(({ kind }) => kind === "ConfigMap");
  expect(metadata).toMatchObject({ name: "teardown-dashboard", labels: { grafana_dashboard: "1" } });
  expect(JSON.parse(data["teardown.json"])).toEqual(DASHBOARD);
  const [source, ...variables] = DASHBOARD.templating.list;
  expect(source.type).toBe("datasource");
  for (const { datasource } of [...variables, ...PANELS]) expect(datasource.uid).toBe(`\${${source.name}}`);
});
