import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { deleteCluster } from "../../../src/index.js";
import { scratch } from "../../support/command.js";

const { dir, remove } = scratch();
afterAll(remove);

function file(name, content) {
  writeFileSync(join(dir, name), JSON.stringify(content));
  return join(dir, name);
}

const kubeconfig = file("kubeconfig", {
  "current-context": "a",
  contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
  clusters: [{ name: "a", cluster: { server: "https://127.0.0.1:1" } }],
  users: [{ name: "a", user: { token: "dummy" } }],
});
const good = file("good.yaml", { apiVersion: "v1", kind: "Namespace", metadata: { name: "capi-system" } });
const bad = file("bad.yaml", { kind: "Namespace" });

test.each([
  ["one path", bad, /bad\.yaml: object 1 is not a Kubernetes object/],
  ["a list of paths", [good, good, bad], /bad\.yaml: object 1 is not a Kubernetes object/],
  ["no empty list", [], /providerComponents/],
])("providerComponents takes %s", async (_, providerComponents, pattern) => {
  expect(await deleteCluster("prod", { kubeconfig, providerComponents })).toMatchObject({
    outcome: "InvalidInput",
    message: expect.stringMatching(pattern),
  });
});
