/** Turns the `auth` of a clouds.yaml entry into a token for one project. The fields present decide the method. */
import * as z from "zod";
import { Failure } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Agents } from "../../../net/agent.js";
import type { Endpoint } from "./catalog.js";
import type { CloudConfig } from "./config.js";
import { type Exchange, exchange, hasStatus, listOf, notOfApi, type Reply, read } from "./http.js";

type Auth = CloudConfig["auth"];

export interface Token {
  readonly id: string;
  readonly project: { readonly id: string; readonly name: string };
  readonly user?: Token["project"];
  readonly endpoints: readonly Endpoint[];
  /** On Keystone's clock, which may differ from ours. */
  readonly lifetimeMs: number;
}

const missing = (what: string): Failure => new Failure("AuthenticationFailed", `auth in clouds.yaml needs ${what}.`);

function domainOf(auth: Auth, of: "user" | "project"): object {
  const named = [
    { id: auth[`${of}_domain_id`] },
    { name: auth[`${of}_domain_name`] },
    { id: auth.domain_id },
    { name: auth.domain_name },
    { id: auth.default_domain },
  ];
  return named.find(({ id, name }) => id ?? name) ?? { id: "default" };
}

function userOf(auth: Auth): object {
  if (auth.user_id) return { id: auth.user_id };
  if (auth.username) return { name: auth.username, domain: domainOf(auth, "user") };
  throw missing("username or user_id");
}

function requestV3(auth: Auth): Pick<Exchange, "method" | "headers" | "body"> {
  const { application_credential_id: id, application_credential_name: name, token, password } = auth;
  const secret = auth.application_credential_secret;
  const post = (method: string, proof: object, scope?: object) => ({
    method: "POST",
    body: { auth: { identity: { methods: [method], [method]: proof }, scope } },
  });
  if (id || name || secret) {
    if (!secret || !(id || name)) throw missing("application_credential_secret, and the credential's ID or name");
    // It carries its own project, and Keystone refuses a scope.
    return post("application_credential", id ? { id, secret } : { name, user: userOf(auth), secret });
  }
  const [projectID, projectName] = [auth.project_id ?? auth.tenant_id, auth.project_name ?? auth.tenant_name];
  const project = projectID
    ? { id: projectID }
    : projectName && { name: projectName, domain: domainOf(auth, "project") };
  if (token && !project) return { method: "GET", headers: { "x-auth-token": token, "x-subject-token": token } };
  if (token) return post("token", { id: token }, { project });
  if (!password) throw missing("a password, a token or an application credential; secure.yaml may hold it");
  return post("password", { user: { ...userOf(auth), password } }, project ? { project } : undefined);
}

function requestV2(auth: Auth): Pick<Exchange, "method" | "body"> {
  const { token, username, password } = auth;
  if (!token && !(username && password)) throw missing("username and password, or a token");
  const proof = token ? { token: { id: token } } : { passwordCredentials: { username, password } };
  const tenantId = auth.project_id ?? auth.tenant_id;
  const project = tenantId ? { tenantId } : { tenantName: auth.project_name ?? auth.tenant_name };
  return { method: "POST", body: { auth: { ...proof, ...project } } };
}

const project = z.object({ id: z.string().min(1), name: z.string().default("") }).optional();
/** Only the record names the user, so a run can do without. */
const user = project.catch(undefined);
const time = z.string().optional();
const label = z.string().nullish();
const catalogOf = <T>(endpoint: z.ZodType<T>) =>
  listOf(z.object({ type: z.string().default(""), endpoints: listOf(endpoint) })).default([]);

const replyV3 = z.object({
  token: z.object({
    project,
    user,
    issued_at: time,
    expires_at: time,
    catalog: catalogOf(z.object({ url: z.string(), interface: z.string(), region: label, region_id: label })),
  }),
});

const replyV2 = z.object({
  access: z.object({
    token: z.object({ id: z.string(), tenant: project }),
    user,
    serviceCatalog: catalogOf(z.object({ region: label, publicURL: label, internalURL: label, adminURL: label })),
  }),
});

type Issued = Omit<Token, "project"> & Partial<Pick<Token, "project">>;

function tokenV3(reply: Reply): Issued {
  const { project, user, issued_at = "", expires_at = "", catalog } = read(replyV3, reply).token;
  const endpoints = catalog.flatMap(({ type, endpoints }) =>
    endpoints.map((one) => ({ ...one, type, region: one.region_id ?? one.region ?? "" })),
  );
  const lifetimeMs = Date.parse(expires_at) - Date.parse(issued_at) || Infinity;
  const id = String(reply.headers["x-subject-token"] ?? "");
  if (project && !id) throw notOfApi(reply, "X-Subject-Token");
  return { id, project, user, endpoints, lifetimeMs };
}

function tokenV2(reply: Reply): Issued {
  const { token, user, serviceCatalog } = read(replyV2, reply).access;
  const endpoints = serviceCatalog.flatMap(({ type, endpoints }) =>
    endpoints.flatMap((one) =>
      (["public", "internal", "admin"] as const).flatMap((name) => {
        const url = one[`${name}URL`];
        return url ? [{ type, url, interface: name, region: one.region ?? "" }] : [];
      }),
    ),
  );
  return { id: token.id, project: token.tenant, user, endpoints, lifetimeMs: Infinity };
}

export async function authenticate(config: CloudConfig, agents: Agents, runtime: Runtime): Promise<Token> {
  const { auth } = config;
  const base = new URL(auth.auth_url);
  const [, root = "", inUrl] = /^(.*?)(?:\/v([23])(?:\.\d+)?)?\/*$/.exec(base.pathname) ?? [];
  const v2 = /^v?2/i.test(config.identity_api_version ?? inUrl ?? config.auth_type ?? "3");
  base.pathname = root;
  const action = "keystone:authenticate";
  const request = v2 ? { path: "/v2.0/tokens", ...requestV2(auth) } : { path: "/v3/auth/tokens", ...requestV3(auth) };
  const reply = await runtime
    .call({ action, write: false }, (signal) => exchange(agents, { action, base, ...request }, signal))
    .catch((error: unknown) => {
      // 404 is also the answer to a deleted application credential or an expired token.
      if (!hasStatus(error, 400, 401, 403, 404)) throw error;
      throw new Failure(
        "AuthenticationFailed",
        `Keystone at ${base.origin} refused the credentials (HTTP ${error.code}). Check auth in clouds.yaml: the URL, the user and its secret, the domains and the project.`,
      );
    });
  const { project, ...token } = v2 ? tokenV2(reply) : tokenV3(reply);
  if (!project) throw missing("project_id or project_name, since a run stays inside one project");
  return { ...token, project };
}
