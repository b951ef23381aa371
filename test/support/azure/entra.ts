/** Microsoft Entra: its token endpoint, and the applications in Microsoft Graph. */
import { constants, verify } from "node:crypto";
import { failure } from "./deletions.js";

export const TENANT = "72f9a1c4-5b0e-4d6a-9c3f-0d7cd011aa47";
export const CLIENT = "3c1d9b52-8a47-4e0f-b6d1-5f2e7a90c811";
export const SECRET = "dummy~Q8x.secret+of/the=principal";

const refused = (status, error, code, text) => ({
  status,
  body: { error, error_description: `AADSTS${code}: ${text}\r\nTrace ID: 1\r\nCorrelation ID: 2`, error_codes: [code] },
});

export class Entra {
  /** By token, its audience. Clear it to make them expire. */
  tokens = new Map();
  /** What the application accepts besides its secret. */
  certificate;
  federatedToken;
  /** Each has an `id`, `appId`, `principal`, `displayName` and `tags`. */
  applications: Record<string, any>[] = [];
  graphAllowed = true;

  issue(audience) {
    const claims = { aud: audience, tid: TENANT, appid: CLIENT, uti: crypto.randomUUID() };
    const token = [{ alg: "none" }, claims, "dummy-token"]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    this.tokens.set(token, audience.replace(/\/+$/, ""));
    return token;
  }

  private signed(assertion, audience) {
    const [head, claims, signature] = assertion.split(".");
    if (!this.certificate || !signature) return false;
    const [{ alg }, { aud, iss }] = [head, claims].map((part) => JSON.parse(Buffer.from(part, "base64url").toString()));
    const key = { key: this.certificate, padding: alg === "PS256" ? constants.RSA_PKCS1_PSS_PADDING : undefined };
    return (
      aud === audience &&
      iss === CLIENT &&
      verify("sha256", Buffer.from(`${head}.${claims}`), key, Buffer.from(signature, "base64url"))
    );
  }

  login({ url, text }) {
    const [, tenant, path] = /^\/([^/]+)(.*)$/.exec(url.pathname);
    const names = { preferred_network: url.host, preferred_cache: url.host, aliases: [url.host] };
    if (path === "/discovery/instance") return { status: 200, body: { metadata: [names] } };
    if (tenant !== TENANT) return refused(400, "invalid_request", 90002, `Tenant '${tenant}' not found.`);
    const base = `${url.origin}/${tenant}`;
    const token_endpoint = `${base}/oauth2/v2.0/token`;
    if (path === "/v2.0/.well-known/openid-configuration")
      return {
        status: 200,
        body: { token_endpoint, authorization_endpoint: `${base}/oauth2/v2.0/authorize`, issuer: `${base}/v2.0` },
      };
    const form = Object.fromEntries(new URLSearchParams(text));
    if (path !== "/oauth2/v2.0/token" || form.grant_type !== "client_credentials")
      return refused(400, "unsupported_grant_type", 70003, "The grant is not supported.");
    if (form.client_id !== CLIENT)
      return refused(400, "unauthorized_client", 700016, "The application was not found in the directory.");
    const { client_secret: secret, client_assertion: assertion, scope } = form;
    if (!(assertion ? assertion === this.federatedToken || this.signed(assertion, token_endpoint) : secret === SECRET))
      return refused(401, "invalid_client", 7000215, "Invalid client secret provided.");
    const [, audience] = /^(\S+)\/\.default$/.exec(scope) ?? [];
    if (!audience)
      return refused(400, "invalid_scope", 1002012, "Client credential flows must have a scope value with /.default.");
    return {
      status: 200,
      body: { token_type: "Bearer", expires_in: 3599, ext_expires_in: 3599, access_token: this.issue(audience) },
    };
  }

  graph({ method, url }) {
    if (!this.graphAllowed)
      return failure(403, "Authorization_RequestDenied", "Insufficient privileges to complete the operation.");
    const filter = url.searchParams.get("$filter") ?? "";
    const [, collection, id] = /^\/v1\.0\/(\w+)(?:\/(.+))?$/.exec(url.pathname) ?? [];
    if (method === "DELETE" && collection === "applications") {
      const index = this.applications.findIndex((one) => one.id === id);
      if (index < 0) return failure(404, "Request_ResourceNotFound", `Resource '${id}' does not exist.`);
      this.applications.splice(index, 1);
      return { status: 204 };
    }
    const [, appId] = /^appId eq '(.*)'$/.exec(filter) ?? [];
    if (collection === "applications" && appId) {
      const value = this.applications
        .filter((one) => one.appId === appId)
        .map(({ id, displayName }) => ({ id, appId, displayName }));
      return { status: 200, body: { value } };
    }
    const [, start, tag] =
      /^startswith\(displayName, ?'([^']*)'\)(?: and tags\/any\((?:\w+): ?\w+ eq '([^']*)'\))?$/.exec(filter) ?? [];
    if (collection !== "servicePrincipals" || start === undefined)
      return failure(400, "Request_UnsupportedQuery", "Unsupported query.");
    const all = this.applications.filter(
      (one) => one.displayName.startsWith(start) && (!tag || one.tags.includes(tag)),
    );
    const from = Number(url.searchParams.get("$skiptoken"));
    const value = all
      .slice(from, from + 1)
      .map(({ principal, appId, displayName, tags }) => ({ id: principal, appId, displayName, tags }));
    const next = new URL(url);
    next.searchParams.set("$skiptoken", String(from + 1));
    return { status: 200, body: { value, "@odata.nextLink": from + 1 < all.length ? next.href : undefined } };
  }
}
