import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { scratch, teardown } from "../../support/command.js";

describe("teardown operator", () => {
  test.each([
    ["--concurrency", "0"],
    ["--lease-duration", "15"],
    ["--runner", "Pod"],
    ["--namespace", "My Namespace"],
    ["--health-address", "8081"],
    ["--metrics-address", ":99999"],
    ["--ambient-credentials-namespaces", "!kube-system"],
    ["--kubeconfig", "/nonexistent/file"],
  ])("exits 2 on %s %s, and names it", async (flag, value) => {
    const { code, stderr } = await teardown(["operator", flag, value]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(value)]);
  });

  test("exits 2 on an address that is taken", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { dir, remove } = scratch();
    const config = {
      "current-context": "c",
      contexts: [{ name: "c", context: { cluster: "c" } }],
      clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1" } }],
    };
    writeFileSync(join(dir, "kubeconfig"), JSON.stringify(config));
    const flags = [
      "--kubeconfig",
      join(dir, "kubeconfig"),
      "--metrics-address",
      "0",
      "--health-address",
      `127.0.0.1:${server.address().port}`,
    ];
    const { code, stderr } = await teardown(["operator", ...flags]);
    server.close();
    remove();
    expect([code, stderr]).toEqual([2, expect.stringContaining("Cannot listen on 127.0.0.1")]);
  });
});
