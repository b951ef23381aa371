import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { Agents } from "../../src/net/agent.js";
import { scratch } from "../support/command.js";

const urls = {};
const servers = [];
/** What the servers and the proxy have been asked. */
let seen;
let ca;
let agents;
let connections;
let onTunnel;

async function listen(name, scheme, server) {
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  urls[name] = `${scheme}://127.0.0.1:${server.address().port}`;
}

beforeAll(async () => {
  const { dir, remove } = scratch();
  const flags = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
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
    const upstream = net.connect(new URL(urls.https).port, "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) socket.on("error", () => {}).on("close", () => upstream.destroy());
  });
  await listen("proxy", "http", proxy);
});

beforeEach(() => {
  [seen, connections, onTunnel] = [[], 0, () => {}];
  for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) delete process.env[name];
});
afterEach(() => agents.close());
afterAll(() => servers.forEach((server) => server.close()));

function get(scheme) {
  const url = new URL("/path", urls[scheme]);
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
  expect(seen).toEqual(["server /path", "tunnel", "server /path", `proxy ${urls.http}/path`]);
});

test("a host in NO_PROXY is reached directly", async () => {
  agents = new Agents(() => {}, { ca });
  Object.assign(process.env, { HTTPS_PROXY: urls.proxy, NO_PROXY: "example.test, 127.0.0.1" });
  await get("https");
  expect(seen).toEqual(["server /path"]);
});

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
