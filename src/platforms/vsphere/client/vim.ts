/** The SOAP services of one vCenter, on one session. */
import { CloudError, hasCode } from "../../../engine/errors.js";
import type { Reply } from "../../../net/request.js";
import { type Element, select, textAt } from "../../shared/xml.js";
import { strangeReply } from "./faults.js";
import { rejectionOf, sparingly } from "./lockout.js";
import type { Login } from "./logins.js";
import { Session } from "./session.js";
import { envelopeOf, type MoRef, refOf, responseIn, SERVICES, type SoapCall, versionIn } from "./soap.js";
import type { Request, Wire } from "./wire.js";

/** Until a vCenter has said its own. */
const OLDEST_VERSION = "urn:vim25/7.0";
const PBM_VERSION = "2.0";
const COOKIE = "vmware_soap_session";

/** Gives the element that holds the `returnval`s. `check` may throw a fault that lies in it. */
export type Send = (call: SoapCall, check?: (response: Element, action: string) => void) => Promise<Element>;

export class Vim {
  private content?: Element;
  private version = OLDEST_VERSION;
  private readonly session: Session;

  constructor(
    private readonly wire: Wire,
    login: Login,
  ) {
    this.session = new Session(() => sparingly(login, wire.runtime, () => this.signIn(login)));
  }

  async open(): Promise<void> {
    const on = { type: "ServiceInstance", key: "ServiceInstance" };
    [this.content] = select(await this.exchange({ method: "RetrieveServiceContent", on }), "returnval");
    if (this.about("apiType") !== "VirtualCenter")
      throw new CloudError("fatal", `${this.wire.host} is not a vCenter. An ESXi host has no tags`);
    this.version = await this.versionWithCns();
    await this.session.open();
  }

  /** Under vCenter's plain version, a task of CNS shows no result, and so none of its faults. */
  private versionWithCns(): Promise<string> {
    const request = { method: "GET", path: "/sdk/vsanServiceVersions.xml", headers: {} };
    return this.wire.send({ action: "vsan:Versions", write: false }, request, (reply) => {
      const version = reply.status === 404 ? `urn:vim25/${this.about("apiVersion")}` : versionIn(reply);
      if (!/^urn:\w+\/[\w. ]+$/.test(version)) throw strangeReply(reply);
      return version;
    });
  }

  about(field: string): string {
    return this.content ? textAt(this.content, `about/${field}`) : "";
  }

  /** One of the objects that the service content names, such as `rootFolder`. */
  manager(name: string): MoRef {
    const [element] = this.content ? select(this.content, name) : [];
    if (!element) throw new CloudError("fatal", `The vCenter ${this.wire.host} has no ${name}`);
    return refOf(element);
  }

  /** For calls that belong to one session. */
  inSession<T>(work: (send: Send) => Promise<T>): Promise<T> {
    return this.session.use((cookie) =>
      work((call, check) => this.exchange(call, cookie, (response, { action }) => check?.(response, action))),
    );
  }

  readonly send: Send = (call, check) => this.inSession((send) => send(call, check));

  logout(): Request[] {
    return this.session.tokens.map((token) =>
      this.requestOf({ method: "Logout", on: this.manager("sessionManager") }, token),
    );
  }

  private async signIn(login: Login): Promise<string> {
    const { username, password } = login;
    const call = { method: "Login", on: this.manager("sessionManager"), args: { userName: username, password } };
    let cookie = "";
    await this.exchange(call, undefined, (_, reply) => {
      const set = reply.headers["set-cookie"]?.find((line) => line.startsWith(`${COOKIE}=`));
      cookie = /="?([^";]+)/.exec(set ?? "")?.[1] ?? "";
      if (!cookie) throw strangeReply(reply);
    }).catch((error: unknown) => {
      // A user with no role at all gets NoPermission.
      throw hasCode(error, /^(InvalidLogin|NoPermission|PasswordExpired)$/) ? rejectionOf(login) : error;
    });
    return cookie;
  }

  private exchange(
    call: SoapCall,
    cookie?: string,
    check?: (response: Element, reply: Reply) => void,
  ): Promise<Element> {
    const { service = "vim25", method, changes } = call;
    // A login whose reply is lost may have counted as a wrong password.
    const attempts = method === "Login" ? 1 : undefined;
    const gate = { action: `${service}:${method}`, write: changes !== undefined, path: changes, attempts };
    return this.wire.send(gate, this.requestOf(call, cookie), (reply, onRequestID) => {
      const response = responseIn(reply, method);
      onRequestID(select(response, "returnval").find(({ attributes }) => attributes.type === "Task")?.text);
      check?.(response, reply);
      return response;
    });
  }

  private requestOf(call: SoapCall, cookie?: string): Request {
    const { service = "vim25" } = call;
    const headers = {
      "content-type": "text/xml; charset=utf-8",
      soapaction: service === "pbm" ? `urn:pbm/${PBM_VERSION}` : this.version,
      ...(cookie && { cookie: `${COOKIE}="${cookie}"` }),
    };
    return { method: "POST", path: SERVICES[service], headers, body: envelopeOf(call, cookie) };
  }
}
