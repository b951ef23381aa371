/** Calls to the simulator itself, past the front and without the product's client. */
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";

export const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
/** The contents of each such element. It is for elements that do not nest. */
export const each = (xml, name) =>
  [...xml.matchAll(new RegExp(`<${name}(?: [^>]*)?>(.*?)</${name}>`, "gs"))].map((match) => match[1]);
export const first = (xml, name) => each(xml, name)[0];
export const ref = (name, type, key) => `<${name} type="${type}">${escaped(key)}</${name}>`;
export const envelope = (body) =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">\n<soapenv:Body>\n${body}\n</soapenv:Body>\n</soapenv:Envelope>`;

const SERVICES = { Pbm: ["/pbm", "pbm"], Cns: ["/vsanHealth", "vsan"] };
export const PROFILES = ["PbmProfileProfileManager", "ProfileManager"];
export const VOLUMES = ["CnsVolumeManager", "cns-volume-manager"];

export class Admin {
  cookie;
  token;
  agent;
  origin;
  user;
  password;

  constructor(readonly dir) {
    [this.user, this.password] = [this.read("user"), this.read("password")];
    this.origin = new URL(this.read("url")).origin;
    this.agent = new Agent({ ca: this.read("ca.pem"), keepAlive: true, maxSockets: 4 });
  }

  read(name) {
    return readFileSync(join(this.dir, name), "utf8").trim();
  }

  async http(method, path, headers, body) {
    const sent = request(this.origin + path, { method, headers, agent: this.agent }).end(body);
    const [reply] = await once(sent, "response");
    return { status: reply.statusCode, cookies: reply.headers["set-cookie"], body: await textOf(reply) };
  }

  async logIn() {
    const who = `<userName>${this.user}</userName><password>${escaped(this.password)}</password>`;
    const { cookies } = await this.post("Login", ["SessionManager", "SessionManager"], who);
    this.cookie = cookies[0].split(";")[0];
    const authorization = `Basic ${btoa(`${this.user}:${this.password}`)}`;
    this.token = JSON.parse((await this.http("POST", "/rest/com/vmware/cis/session", { authorization })).body).value;
  }

  post(method, [type, key], args = "") {
    const [path, urn] = SERVICES[method.slice(0, 3)] ?? ["/sdk", "vim25"];
    const body = envelope(`<${method} xmlns="urn:${urn}">${ref("_this", type, key)}${args}</${method}>`);
    return this.http("POST", path, this.cookie ? { cookie: this.cookie } : {}, body);
  }

  async call(method, on, args?) {
    const { status, body } = await this.post(method, on, args);
    if (status !== 200) throw new Error(`${method}: ${body}`);
    return body;
  }

  /** The XML of a task's `info`, which is final at once. */
  async infoOf(reply) {
    return first(await this.properties(["Task", first(reply, "returnval")], "info"), "val");
  }

  async task(method, on, args?) {
    const info = await this.infoOf(await this.call(method, on, args));
    if (first(info, "state") !== "success") throw new Error(`${method}: ${info}`);
    return first(info, "result");
  }

  retrieve(type, paths, objectSet) {
    const propSet = `<propSet><type>${type}</type>${paths.map((path) => `<pathSet>${path}</pathSet>`).join("")}</propSet>`;
    const args = `<specSet>${propSet}<objectSet>${objectSet}</objectSet></specSet><options/>`;
    return this.post("RetrievePropertiesEx", ["PropertyCollector", "propertyCollector"], args);
  }

  /** Undefined if there is no such object. */
  async properties([type, key], ...paths) {
    const { status, body } = await this.retrieve(type, paths, ref("obj", type, key));
    return status === 200 ? body : undefined;
  }

  /** Each with its `key`, its `name`, and the `xml` of these properties. */
  async all(type, ...paths) {
    const within = `${ref("container", "Folder", "group-d1")}<type>${type}</type><recursive>true</recursive>`;
    const view = first(await this.call("CreateContainerView", ["ViewManager", "ViewManager"], within), "returnval");
    const traversal = `<selectSet xsi:type="TraversalSpec"><type>ContainerView</type><path>view</path><skip>false</skip></selectSet>`;
    const objectSet = `${ref("obj", "ContainerView", view)}<skip>true</skip>${traversal}`;
    const { body } = await this.retrieve(type, ["name", ...paths], objectSet);
    await this.call("DestroyView", ["ContainerView", view]);
    return each(body, "objects").map((xml) => ({ key: first(xml, "obj"), name: first(xml, "val"), xml }));
  }

  async rest(method, path, body?) {
    const headers = { "vmware-api-session-id": this.token };
    const reply = await this.http(method, `/rest/com/vmware/cis/tagging/${path}`, headers, JSON.stringify(body));
    if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${reply.body}`);
    return reply.body ? (JSON.parse(reply.body).value ?? []) : undefined;
  }

  async volumes() {
    return each(await this.call("CnsQueryVolume", VOLUMES, "<filter/>"), "volumes");
  }

  async policies() {
    const query = "<resourceType><resourceType>STORAGE</resourceType></resourceType>";
    const ids = each(await this.call("PbmQueryProfile", PROFILES, query), "returnval");
    const asked = ids.map((id) => `<profileIds>${id}</profileIds>`).join("");
    return each(await this.call("PbmRetrieveContent", PROFILES, asked), "returnval");
  }

  /** Of the first datacenter's datastore. */
  path(file) {
    const root = join(this.dir, "datastores");
    return join(
      root,
      readdirSync(root).find((name) => name.includes("DC0")),
      file,
    );
  }

  /** All that is there, a line each. */
  async inventory() {
    const tagged = (collection) =>
      this.rest("GET", collection).then((ids) =>
        Promise.all(ids.map((id) => this.rest("GET", `${collection}/id:${id}`))),
      );
    const filesIn = (folder) => (existsSync(this.path(folder)) ? readdirSync(this.path(folder)) : []);
    const clusters = await this.all("ClusterComputeResource", "configurationEx");
    const vms = await this.all("VirtualMachine", "runtime.powerState");
    const names = {
      vm: vms.map(({ name, xml }) => `${name} ${each(xml, "val")[1]}`),
      folder: (await this.all("Folder")).map(({ key, name }) => `${name} ${key}`),
      datastore: (await this.all("Datastore")).map(({ name }) => name),
      category: (await tagged("category")).map(({ name }) => name),
      tag: (await tagged("tag")).map(({ name, id }) => `${name} ${id}`),
      policy: (await this.policies()).map((xml) => first(xml, "name")),
      volume: (await this.volumes()).map((xml) => first(xml, "id")),
      group: clusters.flatMap(({ xml }) => each(xml, "group")).map((xml) => first(xml, "name")),
      rule: clusters.flatMap(({ xml }) => each(xml, "rule")).map((xml) => first(xml, "name")),
      file: ["fcd", "kubevols"].flatMap(filesIn).filter((name) => !name.endsWith("-flat.vmdk")),
    };
    return Object.entries(names)
      .flatMap(([kind, all]) => all.map((name): string => `${kind} ${name}`))
      .sort();
  }
}
