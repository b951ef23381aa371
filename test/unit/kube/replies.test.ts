/** What stands between the client and an API server may answer in its place. The real server is in client.test.ts. */
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { afterAll, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { Runtime } from "../../../src/engine/runtime.js";
import { KubeClient } from "../../../src/kube/client.js";
import { findType, listGroups, typesIn } from "../../../src/kube/discovery.js";
import { SECRETS } from "../../../src/kube/objects.js";

const NAME = { namespace: "default", name: "a" };
const SECRET = { apiVersion: "v1", kind: "Secret", metadata: { ...NAME, resourceVersion: "1" } };
const HTML = "<html><body>Sign in</body></html>";
const pageOf = (items, next?) =>
  JSON.stringify({ apiVersion: "v1", kind: "SecretList", metadata: { continue: next }, items });
const statusOf = (code, reason) =>
  JSON.stringify({ kind: "Status", apiVersion: "v1", status: "Failure", message: reason, reason, code });

let client, answer, queries;
const server = createServer((request, response) => {
  queries.push(new URL(request.url, "http://api.test").searchParams);
  const [status, body, headers] = answer(queries.at(-1));
  response.writeHead(status, { "content-type": "application/json", ...headers });
  if (typeof body === "string") response.end(body);
  else Readable.from(body).pipe(response);
});

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  client = KubeClient.from({ cluster: { server: `http://127.0.0.1:${server.address().port}` } });
});
beforeEach(() => {
  queries = [];
});
afterAll(() => {
  client.close();
  server.close().closeAllConnections();
});

const watch = (onEvent = () => {}) => client.watch(SECRETS, { resourceVersion: "1", seconds: 60 }, onEvent);

function* endless() {
  for (const chunk = Buffer.alloc(2 ** 20, " "); ; ) yield chunk;
}

test.each([
  [200, HTML, "transient"],
  [200, "", "transient"],
  [204, "", "transient"],
  [200, "{}", "transient"],
  [200, "null", "transient"],
  [200, '{"metadata": {}, "items": []}', "transient"],
  [200, pageOf([SECRET]).slice(0, -2), "transient"],
  [200, pageOf([{}]), "transient"],
  [200, statusOf(500, "InternalError"), "transient"],
  [302, HTML, "fatal"],
  [403, HTML, "fatal"],
  [404, HTML, "fatal"],
  [404, "", "fatal"],
  [404, '{"message": "no Route matched with those values"}', "fatal"],
  [404, "404 page not found\n", "fatal"],
  [407, HTML, "fatal"],
  [409, HTML, "fatal"],
  [429, HTML, "throttled"],
  [502, HTML, "transient"],
])(
  "status %i with %j is no answer, and the error gives the status and the endpoint",
  async (status, body, errorClass) => {
    answer = () => [status, body];
    const calls = await Promise.allSettled([
      client.list(SECRETS),
      client.find(SECRETS, NAME),
      client.delete(SECRETS, NAME),
      client.patch(SECRETS, NAME, {}),
      typesIn(client, "v1"),
      findType(client, "cluster.x-k8s.io", "Cluster"),
      listGroups(client),
      ...(body === "" ? [] : [watch()]),
    ]);
    const message = expect.stringMatching(`^${client.server} answered \\w+ /api\\S* with HTTP ${status},`);
    expect(calls).toMatchObject(calls.map(() => ({ reason: { errorClass, message } })));
  },
);

test("a repeated continue token ends the listing", async () => {
  answer = (query) => [200, pageOf([SECRET], query.get("continue") === "a" ? "b" : "a")];
  await expect(client.list(SECRETS)).rejects.toThrow(`secrets at ${client.server} repeats a continue token`);
  expect(queries).toHaveLength(3);
});

test("a reply, a refusal and a line of a watch are each cut off at the limit", async () => {
  const tooLarge = { errorClass: "fatal", message: expect.stringContaining(`${client.server} is larger than 32 MiB`) };
  answer = () => [200, endless()];
  await expect(client.get(SECRETS, NAME)).rejects.toMatchObject(tooLarge);
  await expect(watch()).rejects.toMatchObject(tooLarge);
  answer = () => [500, endless()];
  await expect(client.get(SECRETS, NAME)).rejects.toMatchObject(tooLarge);
});

test("a page that is too large is asked for in smaller ones, down to one object", async () => {
  const huge = [200, endless(), { "content-length": 1e9 }];
  answer = (query) => (Number(query.get("limit")) > 10 ? huge.with(1, endless()) : [200, pageOf([SECRET])]);
  expect(await client.list(SECRETS)).toEqual([SECRET]);
  answer = () => huge.with(1, endless());
  await expect(client.list(SECRETS, { pageSize: 5 })).rejects.toThrow("larger than 32 MiB");
  expect(queries.map((query) => query.get("limit"))).toEqual(["250", "50", "10", "5", "1"]);
});

test("a watch's events are read wherever its chunks end", async () => {
  const event = { type: "ADDED", object: { ...SECRET, note: "é".repeat(100_000) } };
  answer = () => [200, `${JSON.stringify(event)}\n`.repeat(3)];
  const events = [];
  await watch((one) => events.push(one));
  expect(events).toEqual([event, event, event]);
});

test("a passing 401 does not end a run, and a lasting one does", async () => {
  const runtime = new Runtime();
  const refusal = [401, statusOf(401, "Unauthorized")];
  answer = () => (queries.length === 1 ? refusal : [200, JSON.stringify(SECRET)]);
  const passing = await client.during(runtime).get(SECRETS, NAME).catch(String);
  answer = () => refusal;
  const lasting = await client
    .during(runtime)
    .get(SECRETS, NAME)
    .catch(({ outcome }) => outcome);
  runtime.close();
  expect([passing, lasting, queries.length]).toEqual([SECRET, "AuthenticationFailed", 5]);
});

test("an aggregated API that is down is not blamed on a proxy", async () => {
  answer = () => [503, "service unavailable\n", { "content-type": "text/plain", "audit-id": "1" }];
  await expect(findType(client, "metrics.k8s.io", "PodMetrics")).rejects.toMatchObject({
    errorClass: "transient",
    message: "HTTP 503 to GET /apis/metrics.k8s.io",
  });
});
