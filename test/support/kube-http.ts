/** Plain requests to a control plane, for what is asked so often that starting kubectl would be most of the cost. */
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { parse } from "yaml";

export function connectionOf(kubeconfig) {
  const { clusters, users } = parse(readFileSync(kubeconfig, "utf8"));
  const ca = Buffer.from(clusters[0].cluster["certificate-authority-data"], "base64");
  const agent = new Agent({ ca, keepAlive: true });
  return { server: clusters[0].cluster.server, agent, authorization: `Bearer ${users[0].user.token}` };
}

/** Undefined for a 404, unless something was to be created. */
export async function send({ server, agent, authorization }, method, path, body) {
  const headers = {
    authorization,
    "user-agent": "test",
    "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
  };
  const reply = await new Promise((resolve, reject) =>
    request(`${server}${path}`, { method, agent, headers }, resolve)
      .on("error", reject)
      .end(body && JSON.stringify(body)),
  );
  const said = await text(reply);
  if (reply.statusCode === 404 && method !== "POST") return undefined;
  if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${said}`);
  return JSON.parse(said);
}
