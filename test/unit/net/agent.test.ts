import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { Agents } from "../../../src/net/agent.js";
import { scratch } from "../../support/command.js";

const urls = {};
const servers = [];
/** What the servers and the proxy have been asked. */
let seen;
let ca;
let agents;
let connections;
let onTunnel;
let refusal;

async function listen(name, scheme, server) {
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  urls[name] = `${scheme}://127.0.0.1:${server.address().port}`;
}

beforeAll(async () => {
  const { dir, remove } = scratch();
  const flags = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:cloud.test"];
  execFileSync("openssl", ["req", ...flags.split(" "), ...names], { cwd: dir, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((file) => readFileSync(join(dir, file), "utf8"));
  remove();
  ca = cert;
  const answer = (name) => (request, response) => {
    seen.push(`${name} ${request.url}`);
    response.end();
  };
  await listen(
    "http",
    "http",
    http.createServer(answer("server")).on("connection", () => connections++),
  );
  await listen("https", "https", https.createServer({ key, cert }, answer("server")));
  const proxy = http.createServer(answer("proxy")).on("connect", (_, client) => {
    seen.push("tunnel");
    onTunnel();
    if (refusal) return void client.end(`HTTP/1.1 ${refusal} No\r\nContent-Length: 9999\r\n\r\n<html>`);
    const upstream = net.connect(new URL(urls.https).port, "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) socket.on("error", () => {}).on("close", () => upstream.destroy());
  });
  await listen("proxy", "http", proxy);
});

beforeEach(() => {
  [seen, connections, onTunnel, refusal] = [[], 0, () => {}, undefined];
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) delete process.env[name];
});
afterEach(() => agents.close());
afterAll(() => servers.forEach((server) => server.close()));

/** Loopback is never proxied, so a request for the proxy names a host that only the proxy knows. */
function get(scheme, proxied = Boolean(process.env[`${scheme.toUpperCase()}_PROXY`])) {
  const url = new URL("/path", proxied ? `${scheme}://cloud.test` : urls[scheme]);
  return new Promise((resolve, reject) => {
    const read = (response) => response.resume().on("end", () => resolve(response.statusCode));
    ({ http, https })[scheme].get(url, { agent: agents.for(url) }, read).on("error", reject);
  });
}

test("requests share one connection", async () => {
  agents = new Agents(() => {});
  expect([await get("http"), await get("http"), connections]).toEqual([200, 200, 1]);
});

test("each scheme goes through its own proxy, and the CA holds for the server behind it", async () => {
  agents = new Agents(() => {}, { ca });
  process.env.HTTPS_PROXY = urls.proxy;
  await get("http");
  await get("https");
  process.env.HTTP_PROXY = urls.proxy;
  await get("http");
  expect(seen).toEqual(["server /path", "tunnel", "server /path", "proxy http://cloud.test/path"]);
});

test("loopback is reached directly", async () => {
  agents = new Agents(() => {}, { ca });
  process.env.HTTPS_PROXY = urls.proxy;
  await get("https", false);
  expect(seen).toEqual(["server /path"]);
});

test.each([
  [404, "fatal"],
  [407, "fatal"],
  [502, "transient"],
])(
  "a proxy that answers %i in place of a tunnel is named, and not taken for the server",
  async (status, errorClass) => {
    agents = new Agents(() => {}, { ca });
    process.env.HTTPS_PROXY = urls.proxy.replace("//", "//user:secret@");
    refusal = status;
    await expect(get("https")).rejects.toMatchObject({
      errorClass,
      message: `the proxy ${new URL(urls.proxy).host} answered HTTP ${status} when asked for cloud.test:443`,
    });
  },
);

test.each(["directly", "through a proxy"])("an unknown certificate is refused %s", async (route) => {
  agents = new Agents(() => {});
  if (route !== "directly") process.env.HTTPS_PROXY = urls.proxy;
  await expect(get("https")).rejects.toThrow("self-signed");
  expect(seen).not.toContain("server /path");
});

test.each([
  ["http", undefined],
  ["https", undefined],
  ["http", "HTTP_PROXY"],
  ["https", "HTTPS_PROXY"],
])("an %s request (proxy: %s) is dropped if the right to send lapses while it connects", async (scheme, variable) => {
  let lapsed = false;
  const guard = () => {
    if (lapsed) throw new Error("The lease has lapsed.");
  };
  agents = new Agents(guard, { ca });
  if (variable) process.env[variable] = urls.proxy;
  onTunnel = () => (lapsed = true);
  const request = get(scheme);
  lapsed = variable !== "HTTPS_PROXY";
  await expect(request).rejects.toThrow("The lease has lapsed.");
  lapsed = false;
  onTunnel = () => {};
  await get(scheme);
  expect(seen.filter((line) => line !== "tunnel")).toHaveLength(1);
});
