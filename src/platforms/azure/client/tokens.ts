/** Access tokens. Microsoft's library asks for them, over this run's own connections. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { AuthenticationResult, INetworkModule, NetworkRequestOptions, NetworkResponse } from "@azure/msal-node";
import * as z from "zod";
import { CloudError, clauseOf, Failure } from "../../../engine/errors.js";
import { jsonOf, parseIfValid } from "../../../input/parse.js";
import { certificateIn } from "./certificate.js";
import { readSmallFile } from "../../shared/credential-files.js";
import type { Credentials } from "./credentials.js";
import { firstLine, strangeReply } from "./errors.js";
import type { Wire } from "../../shared/wire.js";

/** A token is renewed this long before its end. */
const MARGIN_MS = 240_000;

export interface Token {
  readonly value: string;
  readonly lastsMs: number;
  /** The one that `az` has selected. */
  readonly subscription?: string;
}

/** Gets a new one for a host. */
export type Issuer = (host: string) => Promise<Token>;

const CLI_TOKEN = z.object({ accessToken: z.string(), expiresOn: z.string(), subscription: z.string() });

function ofCli({ subscriptionId }: Credentials, { runtime: { signal } }: Wire): Issuer {
  return async (host) => {
    const args = ["account", "get-access-token", "--output=json", `--resource=https://${host}/`];
    if (subscriptionId) args.push(`--subscription=${subscriptionId}`);
    const { stdout } = await promisify(execFile)("az", args, { signal, timeout: 60_000 }).catch(
      (error: Error & { stderr?: string }) => {
        signal.throwIfAborted();
        throw new Failure(
          "AuthenticationFailed",
          `az gave no token for ${host}: ${firstLine(error.stderr || error.message)}.`,
        );
      },
    );
    const token = parseIfValid(CLI_TOKEN, stdout);
    if (!token) throw new Failure("AuthenticationFailed", "What az account get-access-token printed is no token.");
    // It is in local time, as Date reads it.
    return { ...token, value: token.accessToken, lastsMs: Date.parse(token.expiresOn) - Date.now() };
  };
}

/** The library wraps what this throws, so `onError` hears of it first. With an `origin`, it sends to no other. */
function networkOf(wire: Wire, origin: string | undefined, onError: (error: unknown) => void): INetworkModule {
  const sender =
    (method: string) =>
    async <T>(address: string, { headers = {}, body }: NetworkRequestOptions = {}): Promise<NetworkResponse<T>> => {
      try {
        const url = new URL(address);
        if (url.origin !== (origin ?? url.origin))
          throw new CloudError("fatal", `${url.origin} is not this cloud's login service`);
        return await wire.send({ action: "entra:Token", write: false }, { method, url, headers, body }, (reply) => {
          const json = jsonOf(reply.text);
          if (!json || reply.status === 429 || reply.status >= 500) throw strangeReply(reply);
          return { status: reply.status, headers: reply.headers as Record<string, string>, body: json as T };
        });
      } catch (error) {
        onError(error);
        throw error;
      }
    };
  return { sendGetRequestAsync: sender("GET"), sendPostRequestAsync: sender("POST") };
}

type Acquire = (host: string, networkClient: INetworkModule) => Promise<AuthenticationResult | null>;

async function ofPrincipal(credentials: Credentials, login: string, signal: AbortSignal): Promise<Acquire> {
  const { source, tenantId = "", clientId = "", clientCertificate: path, clientSecret, tokenFile = "" } = credentials;
  for (const [what, id] of Object.entries({ tenant: tenantId, client: clientId }))
    if (!/^\w[\w.-]*$/.test(id))
      throw new Failure("AuthenticationFailed", `The ${what} ID in ${source} is ${id ? "not valid" : "missing"}.`);
  const proof = path
    ? {
        clientCertificate: await certificateIn(
          await readSmallFile(path, signal),
          path,
          credentials.clientCertificatePassword,
        ),
      }
    : clientSecret && { clientSecret };
  const authority = `https://${login}/${tenantId}`;
  // With these given, the library looks nothing up.
  const authorityMetadata = JSON.stringify({
    token_endpoint: `${authority}/oauth2/v2.0/token`,
    authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
    issuer: `${authority}/v2.0`,
    jwks_uri: `${authority}/discovery/v2.0/keys`,
  });
  const cloudDiscoveryMetadata = JSON.stringify({
    metadata: [{ preferred_network: login, preferred_cache: login, aliases: [login] }],
  });
  const { ConfidentialClientApplication } = await import("@azure/msal-node");
  return async (host, networkClient) => {
    // The kubelet replaces that file.
    const current = proof || { clientAssertion: (await readSmallFile(tokenFile, signal)).toString().trim() };
    const auth = { clientId, authority, authorityMetadata, cloudDiscoveryMetadata, ...current };
    const request = { scopes: [`https://${host}/.default`], azureRegion: "DisableMsalForceRegion" };
    return new ConfidentialClientApplication({ auth, system: { networkClient } }).acquireTokenByClientCredential(
      request,
    );
  };
}

function ofMachine({ clientId }: Credentials): Acquire {
  return async (host, networkClient) => {
    const { ManagedIdentityApplication } = await import("@azure/msal-node");
    const [managedIdentityIdParams, system] = [
      { userAssignedClientId: clientId },
      { networkClient, disableInternalRetries: true },
    ];
    return new ManagedIdentityApplication({ managedIdentityIdParams, system }).acquireToken({
      resource: `https://${host}`,
      forceRefresh: true,
    });
  };
}

export async function issuerFor(credentials: Credentials, login: string, wire: Wire): Promise<Issuer> {
  if (credentials.cli) return ofCli(credentials, wire);
  const isPrincipal = credentials.clientCertificate ?? credentials.clientSecret ?? credentials.tokenFile;
  const acquire = isPrincipal ? await ofPrincipal(credentials, login, wire.runtime.signal) : ofMachine(credentials);
  return async (host) => {
    let cause: unknown;
    const network = networkOf(wire, isPrincipal && `https://${login}`, (error) => (cause = error));
    const result = await acquire(host, network).catch((error: unknown) => {
      if (cause ?? error instanceof Failure) throw cause ?? error;
      const said = /AADSTS\d+:.*?(?= Trace ID|$)/m.exec(clauseOf(error))?.[0] ?? clauseOf(error);
      const who = isPrincipal
        ? `The credentials in ${credentials.source} were`
        : `${credentials.source} has no secret, and the machine's identity was`;
      throw new Failure("AuthenticationFailed", `${who} not accepted: ${firstLine(said)}.`);
    });
    if (!result?.accessToken) throw new CloudError("fatal", `${login} answered with no token`);
    return { value: result.accessToken, lastsMs: Number(result.expiresOn) - Date.now() };
  };
}

/** The token for one host. All callers share its renewal, and a rejection of the credentials. */
export class Bearer {
  private current?: Promise<Token>;
  private renewAt = Infinity;

  constructor(
    private readonly issue: () => Promise<Token>,
    private readonly now: () => number,
  ) {}

  get(): Promise<Token> {
    if (this.current && this.now() < this.renewAt) return this.current;
    this.renewAt = Infinity;
    return (this.current = this.issue().then(
      (token) => {
        this.renewAt = this.now() + Math.max(token.lastsMs - MARGIN_MS || 0, 10_000);
        return token;
      },
      (error: unknown) => {
        if (!(error instanceof Failure)) this.current = undefined;
        throw error;
      },
    ));
  }

  /** The service has not accepted what `get` gave. */
  drop(given: Promise<Token>): void {
    if (this.current === given) this.current = undefined;
  }
}
