/** A kubeconfig's `oidc` auth-provider: its ID token, which the issuer renews when it is about to expire. */
import { once } from "node:events";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { request as http, type IncomingMessage } from "node:http";
import { request as https, type RequestOptions } from "node:https";
import { isMap, isSeq, parseDocument } from "yaml";
import * as z from "zod";
import { messageOf } from "../engine/errors.js";
import { parseIfValid } from "../input/parse.js";
import { Agents } from "../net/agent.js";
import { readReply } from "../net/reply.js";
import type { Proof, User } from "./kubeconfig.js";

const TIMEOUT_MS = 20_000;
const MARGIN_MS = 10_000;

type Settings = NonNullable<User["oidc"]>;

const discoverySchema = z.object({ token_endpoint: z.url({ protocol: /^https?$/ }) });
const claimsSchema = z.object({ exp: z.number() });
const tokensSchema = z.object({ id_token: z.string().min(1), refresh_token: z.string().nullish() });

/** It puts the renewed tokens into `settings`. */
export async function idToken(user: User, settings: Settings, readFile: (path: string) => string): Promise<Proof> {
  const stored = proofOf(settings["id-token"]);
  if (Date.now() < stored.expires - MARGIN_MS) return stored;
  const { "idp-issuer-url": issuer, "refresh-token": refreshToken } = settings;
  if (!issuer || !refreshToken) {
    throw new Error("its id-token is missing or has expired, and only a refresh-token and an idp-issuer-url renew it");
  }
  const { "idp-certificate-authority-data": caData, "idp-certificate-authority": caFile } = settings;
  const agents = new Agents(() => {}, { ca: caData ? Buffer.from(caData, "base64") : caFile && readFile(caFile) });
  try {
    const tokens = await refresh(agents, issuer, refreshToken, settings);
    const renewed = { "id-token": tokens.id_token, "refresh-token": tokens.refresh_token || refreshToken };
    Object.assign(settings, renewed);
    if (renewed["refresh-token"] !== refreshToken) save(user, renewed);
    return proofOf(tokens.id_token);
  } catch (error) {
    throw new Error(`${issuer} did not renew its id-token: ${messageOf(error)}`, { cause: error });
  } finally {
    agents.close();
  }
}

function proofOf(token = ""): Proof & { expires: number } {
  const claims = parseIfValid(claimsSchema, Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return { token, expires: (claims?.exp ?? 0) * 1000 };
}

async function refresh(agents: Agents, issuer: string, refreshToken: string, settings: Settings) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  async function ask<T>(schema: z.ZodType<T>, url: URL, options: RequestOptions, body?: string): Promise<T> {
    const request = (url.protocol === "https:" ? https : http)(url, { ...options, signal, agent: agents.for(url) });
    const [reply] = (await once(request.on("error", () => {}).end(body), "response")) as [IncomingMessage];
    const answer = parseIfValid(schema, (await readReply(reply, url, agents)).toString());
    if (answer) return answer;
    throw new Error(`${url.pathname} answered HTTP ${reply.statusCode}, and not with what was asked for`);
  }
  const discovery = new URL(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const endpoint = new URL((await ask(discoverySchema, discovery, {})).token_endpoint);
  const post = (fields: Record<string, string>, auth?: string) => {
    const headers = { Accept: "application/json", "Content-Type": "application/x-www-form-urlencoded" };
    const form = new URLSearchParams({ grant_type: "refresh_token", refresh_token: refreshToken, ...fields });
    return ask(tokensSchema, endpoint, { method: "POST", headers, auth }, form.toString());
  };
  // Issuers differ in where they want the client named.
  const { "client-id": id = "", "client-secret": secret = "" } = settings;
  return post({}, [id, secret].map(encodeURIComponent).join(":")).catch(() =>
    post({ client_id: id, ...(secret && { client_secret: secret }) }),
  );
}

/** The file's refresh token is now spent, which would sign the user out of kubectl. The lock is kubectl's. */
function save({ file = "", name }: User, tokens: Readonly<Record<string, string>>): void {
  const lock = `${file}.lock`;
  try {
    if (!statSync(file).isFile()) return;
    writeFileSync(lock, "", { flag: "wx" });
    try {
      const document = parseDocument(readFileSync(file, "utf8"));
      const users = document.get("users");
      const entry = isSeq(users) && users.items.filter(isMap).find((one) => one.get("name") === name);
      if (!entry) return;
      for (const [key, token] of Object.entries(tokens)) entry.setIn(["user", "auth-provider", "config", key], token);
      writeFileSync(file, document.toString({ lineWidth: 0 }));
    } finally {
      rmSync(lock);
    }
  } catch {
    // A file that cannot be written, such as a mounted Secret, is no reason to stop: this process has the tokens.
  }
}
