/** Azure's hosts in each of its clouds, and the tokens that each accepts. */
import { Hosts } from "../hosts.js";
import { failure } from "./deletions.js";

export const HOSTS = {
  AzurePublicCloud: [
    "management.azure.com",
    "login.microsoftonline.com",
    "graph.microsoft.com",
    "management.core.windows.net",
  ],
  AzureUSGovernmentCloud: [
    "management.usgovcloudapi.net",
    "login.microsoftonline.us",
    "graph.microsoft.us",
    "management.core.usgovcloudapi.net",
  ],
  AzureChinaCloud: [
    "management.chinacloudapi.cn",
    "login.chinacloudapi.cn",
    "microsoftgraph.chinacloudapi.cn",
    "management.core.chinacloudapi.cn",
  ],
};
/** No client should ever ask for it. */
export const STRANGE_HOST = "management.azure.com.example";

export class Server extends Hosts {
  cloudName = "AzurePublicCloud";

  constructor(
    dir,
    private readonly arm,
    private readonly entra,
  ) {
    super(dir, [...Object.values(HOSTS).flat(), STRANGE_HOST]);
  }

  route(call) {
    const reply = this.answer(call);
    return { ...reply, headers: { "x-ms-request-id": crypto.randomUUID(), ...reply.headers } };
  }

  private answer(call) {
    const [arm, login, graph, classic] = HOSTS[this.cloudName];
    const { host } = call.url;
    if (host === login) return this.entra.login(call);
    if (host !== arm && host !== graph) return failure(404, "NoSuchHost", `${host} is not of ${this.cloudName}.`);
    const audience = this.entra.tokens.get(call.headers.authorization?.replace(/^Bearer /, ""));
    if (!audience) return failure(401, "ExpiredAuthenticationToken", "The access token has expired.");
    if (![host, host === arm && classic].some((one) => audience === `https://${one}`))
      return failure(
        401,
        "InvalidAuthenticationTokenAudience",
        "The access token has been obtained for a wrong audience.",
      );
    return host === arm ? this.arm.serve(call) : this.entra.graph(call);
  }
}
