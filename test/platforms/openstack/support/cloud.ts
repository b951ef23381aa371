import { execFile } from "node:child_process";
import { randomInt } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { parse, stringify } from "yaml";
import { ROOT, SEALED_ENV, scratch, start, teardown } from "../../../support/command.js";
import { startProxy } from "./proxy.js";
import { manila, octavia } from "./stand-ins.js";

const execute = promisify(execFile);
const ONE_ITEM = /\/[0-9a-f-]{36}$/;
const RIG = join(ROOT, "test/rigs/openstack.sh");

function send(origin, { method, path, headers, body }) {
  return new Promise((resolve, reject) => {
    // Keystone sends stray bytes after a 204, which is complete without them.
    let answered = false;
    const sent = request(origin, { method, path, headers, agent: false }, async (response) => {
      answered = true;
      if (response.statusCode === 204) response.destroy();
      const { "content-length": _, "transfer-encoding": __, connection: ___, ...rest } = response.headers;
      resolve({
        status: response.statusCode,
        headers: rest,
        body: response.statusCode === 204 ? "" : await text(response),
      });
    });
    sent.on("error", (error) => answered || reject(error)).end(body);
  });
}

/** Direct calls as one user in one project, which are neither recorded nor intercepted. */
async function signIn(auth) {
  const domain = { id: "default" };
  const identity = {
    methods: ["password"],
    password: { user: { name: auth.username, password: auth.password, domain } },
  };
  const body = JSON.stringify({ auth: { identity, scope: { project: { name: auth.project_name, domain } } } });
  const json = { "content-type": "application/json" };
  const reply = await send(auth.auth_url, { method: "POST", path: "/v3/auth/tokens", headers: json, body });
  const { catalog, project, user } = JSON.parse(reply.body).token;
  const token = reply.headers["x-subject-token"];
  const urls = Object.fromEntries(catalog.map(({ name, endpoints }) => [name, new URL(endpoints[0].url)]));
  const service =
    (name, version = "") =>
    async (method, path, body, headers) => {
      const reply = await send(urls[name].origin, {
        method,
        path: `${urls[name].pathname.replace(/\/$/, "")}${version}/${path}`,
        headers: { ...json, "x-auth-token": token, "x-openstack-nova-api-version": "2.79", ...headers },
        body: typeof body === "object" ? JSON.stringify(body) : body,
      });
      if (reply.status === 404 && method !== "POST" && method !== "PUT") return undefined;
      if (reply.status >= 300) throw new Error(`${name} ${method} ${path}: ${reply.status} ${reply.body}`);
      return reply.body.startsWith("{") ? JSON.parse(reply.body) : {};
    };
  return {
    token,
    project: project.id,
    user: user.id,
    origins: Object.fromEntries(catalog.map(({ type, endpoints }) => [type, new URL(endpoints[0].url).origin])),
    ...Object.fromEntries(["keystone", "nova", "cinder", "swift"].map((name) => [name, service(name)])),
    neutron: service("neutron", "/v2.0"),
    glance: service("glance", "/v2"),
  };
}

async function startRig(env) {
  const { dir, remove } = scratch();
  // Below the ranges from which the kernel and kube.sh hand out ports.
  const options = { env: { ...SEALED_ENV, RIG_PORT: String(randomInt(1100, 1600) * 10), ...env } };
  await execute(RIG, ["up", dir], options);
  return { dir, stop: () => execute(RIG, ["down", dir], options).then(remove) };
}

/**
 * Starts the real services. The command under test reaches them through `proxy`, whose catalog also has the stand-ins
 * for Octavia and Manila.
 */
export async function startCloud(env = {}) {
  const rig = await startRig(env);
  const { clouds } = parse(readFileSync(join(rig.dir, "clouds.yaml"), "utf8"));
  const [demo, other, admin] = await Promise.all(
    ["openstack", "other", "admin"].map((name) => signIn(clouds[name].auth)),
  );
  const standIns = {
    "load-balancer": octavia((id) => admin.neutron("DELETE", `ports/${id}`)),
    sharev2: manila(),
  };

  async function serve(call, proxy) {
    if (standIns[call.service]) {
      const reply = await standIns[call.service].serve(call);
      return { ...reply, headers: { "x-openstack-request-id": `req-${crypto.randomUUID()}`, ...reply.headers } };
    }
    const { host: _, ...headers } = call.headers;
    const query = new URLSearchParams(call.query);
    const paged = proxy.pageSize && call.method === "GET" && call.service !== "identity" && !ONE_ITEM.test(call.path);
    if (paged) query.set("limit", proxy.pageSize);
    const path = call.path + (paged ? `?${query}` : call.search);
    const reply = await send(admin.origins[call.service], { ...call, headers, path });
    if (call.service !== "identity" || reply.status >= 300) return reply;
    const { token } = JSON.parse(reply.body);
    const at = (path) => [{ interface: "public", region_id: "RegionOne", url: `http://stand-in${path}` }];
    token.catalog?.push(
      { type: "load-balancer", endpoints: at("") },
      { type: "sharev2", endpoints: at(`/v2/${token.project.id}`) },
    );
    for (const { type, endpoints } of token.catalog ?? []) {
      for (const endpoint of endpoints) endpoint.url = endpoint.url.replace(/^http:\/\/[^/]+/, `${proxy.url}/${type}`);
    }
    return { ...reply, body: { token } };
  }

  const proxy = await startProxy(serve);
  const folder = scratch();
  let files = 0;
  const cloud = {
    proxy,
    serve,
    demo,
    other,
    admin,
    octavia: standIns["load-balancer"],
    manila: standIns.sharev2,
    /** The text of a clouds.yaml whose `openstack` is the member of the project demo, or whoever `auth` says. */
    cloudsYaml: (auth = clouds.openstack.auth, fields = {}, url = proxy.url) =>
      stringify({ clouds: { openstack: { auth: { ...auth, auth_url: `${url}/identity/v3` }, ...fields } } }),
    password: clouds.openstack.auth,
    /** The environment that gives the command these credentials. */
    env(auth) {
      const file = join(folder.dir, `clouds-${files++}.yaml`);
      writeFileSync(file, cloud.cloudsYaml(auth));
      return { OS_CLIENT_CONFIG_FILE: file };
    },
    /** An install directory with this metadata.json. */
    dirOf(metadata) {
      const dir = join(folder.dir, `cluster-${files++}`);
      mkdirSync(dir);
      writeFileSync(join(dir, "metadata.json"), JSON.stringify(metadata));
      return dir;
    },
    run: (args, auth) => teardown([...args, "--output", "json"], { env: cloud.env(auth) }),
    /** With nothing between the command and the services. */
    directEnv: { OS_CLIENT_CONFIG_FILE: join(rig.dir, "clouds.yaml") },
    start: (args) => start(args, { env: cloud.env() }),
    /** All that is alive in every project, read without the product's own discovery. */
    async inventory() {
      const { stdout } = await execute("/usr/bin/python3", [join(ROOT, "test/rigs/openstack_inventory.py"), rig.dir]);
      const rows = stdout
        .trim()
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
      return [...rows, ...cloud.octavia.rows(), ...cloud.manila.rows()].map((row): string => row.join(" ")).sort();
    },
    async stop() {
      proxy.stop();
      folder.remove();
      await rig.stop();
    },
  };
  return cloud;
}
