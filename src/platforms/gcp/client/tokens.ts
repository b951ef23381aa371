/** The headers that say who calls. Google's library gets their tokens, over this run's own connections. */
import { type AuthClient, GoogleAuth } from "google-auth-library";
import { CloudError, clauseOf, Failure } from "../../../engine/errors.js";
import { jsonOf } from "../../../input/parse.js";
import type { Wire } from "../../shared/wire.js";
import type { Credentials } from "./credentials.js";
import { strangeReply } from "./errors.js";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";

export class Identity {
  private auth?: GoogleAuth;
  private client?: Promise<AuthClient>;
  /** The library wraps what its transport throws. */
  private cause?: unknown;

  /** Without a `project`, the library looks for one, and may run gcloud for that. */
  constructor(
    private readonly wire: Wire,
    private readonly credentials: Credentials,
    private readonly project: string | undefined,
  ) {}

  async headers(): Promise<Record<string, string>> {
    return Object.fromEntries(await this.using((client) => client.getRequestHeaders()));
  }

  /** Its universe, and its project if it has one. */
  home(): Promise<{ universe: string; project?: string }> {
    return this.using(async (client) => ({
      universe: client.universeDomain,
      project: this.project ?? client.projectId ?? undefined,
    }));
  }

  /** The service account that it is, if it is one. For a machine's identity, this asks the metadata server. */
  async email(): Promise<string | undefined> {
    const { json } = this.credentials;
    if (json?.client_email || json?.type === "authorized_user") return json.client_email;
    return (await this.auth?.getCredentials().catch(() => undefined))?.client_email;
  }

  /** The last token was not accepted. */
  forget(): void {
    this.client = undefined;
  }

  private async open(): Promise<AuthClient> {
    // The run's own connections know of the proxy.
    const clientOptions = { transporterOptions: { fetchImplementation: this.fetch, noProxy: [/./] } };
    const auth = new GoogleAuth({
      credentials: this.credentials.json,
      projectId: this.project,
      scopes: SCOPE,
      clientOptions,
    });
    this.auth = auth;
    const client = await auth.getClient();
    client.projectId ??= this.project ?? (await auth.getProjectId().catch(() => undefined));
    return client;
  }

  private async using<T>(work: (client: AuthClient) => Promise<T>): Promise<T> {
    try {
      return await work(await (this.client ??= this.open()));
    } catch (error) {
      if (this.cause) throw this.cause;
      const [said] = clauseOf(error).split(/\. Browse to|\n/);
      const cure = this.credentials.json
        ? ""
        : " Run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS.";
      throw new Failure("AuthenticationFailed", `No token can be had with ${this.credentials.source}: ${said}.${cure}`);
    }
  }

  private readonly fetch: typeof fetch = async (input, { method = "GET", headers, body } = {}) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const request = {
      method,
      url,
      headers: Object.fromEntries(new Headers(headers)),
      body: body ? await new Response(body).text() : undefined,
    };
    try {
      this.cause = undefined;
      return await this.wire.send({ action: "oauth2.token", write: false }, request, (reply) => {
        const { status, text } = reply;
        if (status === 429 || status >= 500 || (url.host.startsWith("oauth2.") && !jsonOf(text)))
          throw strangeReply(reply);
        return new Response(text, { status, headers: { "content-type": reply.headers["content-type"] ?? "" } });
      });
    } catch (error) {
      this.cause = error;
      // A reply, since the library would try a failure again, as the gate has done already.
      if (error instanceof CloudError || error instanceof Failure) return new Response("{}", { status: 400 });
      throw error;
    }
  };
}
