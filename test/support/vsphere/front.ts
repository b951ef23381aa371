/** Stands before the simulator, and adds what a vCenter has: pages, tasks that take time, and sessions that end. */
import { once } from "node:events";
import { createServer } from "node:https";
import { text as textOf } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { each, envelope, escaped, first } from "./admin.js";
import { BEFORE_TASK, failed, policyRefusal } from "./refusals.js";

const TASK = /_Task$|^Cns(Delete|Update)/;
const REST = "/rest/com/vmware/cis";
const CNS_VERSION = "vSAN 7.0U3";
const VERSIONS = `<?xml version="1.0" encoding="UTF-8" ?>\n<!-- Copyright -->\n<namespaces version="1.0"><namespace><name>urn:vsan</name><version>${CNS_VERSION}</version><priorVersions><version>vSAN 6.7U3</version></priorVersions></namespace></namespaces>`;
const PAGE = "<html><body>Sign in to the proxy</body></html>";

export const answer = (method, xml) => ({
  status: 200,
  body: envelope(`<${method}Response xmlns="urn:vim25">${xml}</${method}Response>`),
});
export const fault = (type, message, fields = "") => ({
  status: 500,
  body: envelope(
    `<soapenv:Fault><faultcode>ServerFaultCode</faultcode><faultstring>${escaped(message)}</faultstring><detail><${type}Fault xmlns="urn:vim25" xsi:type="${type}">${fields}</${type}Fault></detail></soapenv:Fault>`,
  ),
});
const UNAUTHENTICATED = {
  status: 401,
  body: JSON.stringify({ type: "com.vmware.vapi.std.errors.unauthenticated", value: { messages: [] } }),
};

export class Front {
  /** `{ method, type, on, body, write }` of each request. */
  calls = [];
  /** The tokens of the sessions that are open. */
  sessions = new Set();
  wrongPasswords = 0;
  /** Once this is set, the simulator's own password is wrong. */
  password;
  /** The most objects or volumes in a page. */
  page = 7;
  /** How long each method's tasks take. */
  seconds = {};
  latencyMs = 0;
  /** Sees each call first. It may give "drop", "lose" (only the reply), "page", a reply, or for a task `{ info }`. */
  gate;
  host;
  private readonly tasks = new Map();
  private readonly running = new Map();
  private readonly pages = new Map();
  private count = 0;
  private readonly server;

  constructor(private readonly admin) {
    const tls = { key: admin.read("server.key"), cert: admin.read("server.pem") };
    this.server = createServer(tls, (request, response) => {
      void this.serve(request)
        .catch((error) => ({ status: 501, body: String(error.stack) }))
        .then((reply) => {
          if (reply === "drop") return response.destroy();
          return response.writeHead(reply.status, reply.cookies ? { "set-cookie": reply.cookies } : {}).end(reply.body);
        });
    });
  }

  async listen(port = 0) {
    await once(this.server.listen(port, "127.0.0.1"), "listening");
    this.host = `127.0.0.1:${this.server.address().port}`;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  /** Resolves once no task is under way. */
  idle() {
    return Promise.all(this.running.values());
  }

  reset() {
    Object.assign(this, { calls: [], wrongPasswords: 0, seconds: {}, gate: undefined });
    this.sessions.clear();
  }

  private async serve(request) {
    const [body, { url, headers }] = [await textOf(request), request];
    const [, soap, type, on] = /<(\w+) xmlns="urn:\w+">\s*<_this type="(\w+)">([^<]*)/.exec(body) ?? [];
    const method = soap ?? `${request.method} ${url.replace(REST, "").replace(/\/id:[^?]*/, "")}`;
    const write = TASK.test(method) || /^(PbmDelete|(DELETE|PATCH) \/tagging)/.test(method);
    const call = { method, type, on, body, write, url, headers, verb: request.method };
    this.calls.push(call);
    if (this.latencyMs) await sleep(this.latencyMs);
    const verdict = await this.gate?.(call);
    if (verdict === "page") return { status: 200, body: PAGE };
    if (verdict && verdict !== "lose" && !verdict.info) return verdict;
    if (url === "/sdk/vsanServiceVersions.xml") return { status: 200, body: VERSIONS };
    const reply = await (soap ? this.soap(call, verdict?.info) : this.rest(call));
    return verdict === "lose" ? "drop" : reply;
  }

  private forward({ verb, url, body, headers }, cookie = headers.cookie) {
    const { host: _, cookie: _cookie, ...others } = headers;
    return this.admin.http(verb, url, { ...others, ...(cookie && { cookie }) }, body);
  }

  private async rest(call) {
    const [user, password] = [this.admin.user, this.password ?? this.admin.password];
    const token = call.headers["vmware-api-session-id"];
    if (call.method === "POST /session") {
      const right = call.headers.authorization === `Basic ${btoa(`${user}:${password}`)}`;
      if (!right) this.wrongPasswords++;
      const reply = right ? await this.forward(call) : UNAUTHENTICATED;
      if (right) this.sessions.add(JSON.parse(reply.body).value);
      return reply;
    }
    if (!this.sessions.has(token)) return UNAUTHENTICATED;
    if (call.method === "DELETE /session") this.sessions.delete(token);
    return this.forward(call);
  }

  private async soap(call, info) {
    const { method, body, url, headers } = call;
    const tokenIn = (cookie) => /vmware_soap_session="?([^";]+)/.exec(cookie ?? "")?.[1];
    const token = tokenIn(headers.cookie);
    if (method === "RetrieveServiceContent") return this.forward(call);
    if (method === "Login") {
      const reply = this.password ? fault("InvalidLogin", "Cannot complete login.") : await this.forward(call);
      if (reply.status === 200) this.sessions.add(tokenIn(reply.cookies[0]));
      else this.wrongPasswords++;
      return reply;
    }
    if (!this.sessions.has(token) || (url === "/pbm" && first(body, "vcSessionCookie") !== token))
      return this.unauthenticated(call);
    if (method === "Logout") this.sessions.delete(token);
    if (TASK.test(method)) return this.begin(call, info);
    if (method === "ContinueRetrievePropertiesEx") {
      const rest = this.pages.get(`${token} ${first(body, "token")}`);
      return rest ? this.pageOf(method, token, rest) : fault("InvalidArgument", "token");
    }
    if (method === "RetrievePropertiesEx") return this.retrieve(call, token);
    if (method === "CnsQueryVolume") return this.volumes(call);
    const refusal = method === "PbmDelete" && (await policyRefusal(this.admin, body));
    return refusal ? answer(method, `<returnval>${refusal}</returnval>`) : this.forward(call);
  }

  /** A read of single objects succeeds even so, with a fault in the place of each property. */
  private unauthenticated(call) {
    const single = call.method === "RetrievePropertiesEx" && /<obj type="(VirtualMachine|Folder)"/.test(call.body);
    return single ? this.forward(call, "") : fault("NotAuthenticated", "The session is not authenticated.");
  }

  private async retrieve(call, token) {
    const size = Math.min(Number(first(call.body, "maxObjects") ?? Infinity), this.page);
    if (call.body.includes('<obj type="Task"')) {
      // An older version has no type for a result of CNS.
      const unknown = call.headers.soapaction.includes(CNS_VERSION) ? "" : /<result [^>]*"Cns.*<\/result>/s;
      const infoOf = (key) =>
        `<obj type="Task">${key}</obj><propSet><name>info</name><val xsi:type="TaskInfo">${this.tasks.get(key).replace(unknown, "")}</val></propSet>`;
      return this.pageOf(call.method, token, { objects: each(call.body, "obj").map(infoOf), size });
    }
    const reply = await this.forward(call);
    return reply.status === 200
      ? this.pageOf(call.method, token, { objects: each(reply.body, "objects"), size })
      : reply;
  }

  private pageOf(method, token, { objects, size }) {
    if (objects.length === 0) return answer(method, "");
    const next = objects.length > size && String(++this.count);
    if (next) this.pages.set(`${token} ${next}`, { objects: objects.slice(size), size });
    const some = objects.slice(0, size).map((xml) => `<objects>${xml}</objects>`);
    return answer(method, `<returnval>${next ? `<token>${next}</token>` : ""}${some.join("")}</returnval>`);
  }

  /** The filter stays ignored, as in the simulator. The cursor of a reply is that of the next page. */
  private async volumes({ method, body }) {
    const all = (await this.admin.volumes()).sort((a, b) => a.localeCompare(b));
    const [offset, limit] = [
      Number(first(body, "offset") ?? 0),
      Math.min(Number(first(body, "limit") ?? 100), this.page),
    ];
    const some = all.slice(offset, offset + limit).map((xml) => `<volumes>${xml}</volumes>`);
    const cursor = `<offset>${offset + some.length}</offset><limit>${limit}</limit><totalRecords>${all.length}</totalRecords>`;
    return answer(method, `<returnval>${some.join("")}<cursor>${cursor}</cursor></returnval>`);
  }

  /** A task has its effect when it ends, and its object takes no other until then. */
  private async begin(call, info) {
    const { admin, running } = this;
    const { method, type, on, body } = call;
    const isVolume = method.startsWith("Cns");
    if (!isVolume && !(await admin.properties([type, on], "name")))
      return fault("ManagedObjectNotFound", "The object has already been deleted or has not been completely created");
    const [key, subject] = [`task-${++this.count}`, isVolume ? first(body, "id") : on];
    const carryOut = async () => {
      await sleep((this.seconds[method] ?? 0) * 1000);
      const refusal = info ?? (await BEFORE_TASK[method]?.(admin, call));
      const reply = refusal ? undefined : await this.forward(call, admin.cookie);
      if (reply && reply.status !== 200) return failed("SystemError", first(reply.body, "faultstring"));
      return refusal ?? admin.infoOf(reply.body);
    };
    const busy = running.has(subject);
    this.tasks.set(
      key,
      busy ? failed("TaskInProgress", "Another task is already in progress.") : "<state>running</state>",
    );
    if (!busy) {
      const done = carryOut().catch((error) => failed("SystemError", error.message));
      running.set(
        subject,
        done.then((end) => this.tasks.set(key, end)).finally(() => running.delete(subject)),
      );
    }
    return answer(method, `<returnval type="Task">${key}</returnval>`);
  }
}
