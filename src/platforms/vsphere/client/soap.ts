/** The text of a SOAP request, and the reading of its reply. */
import XMLBuilder from "fast-xml-builder";
import type { Reply } from "../../../net/request.js";
import { type Element, parseXml, select, textAt } from "../../shared/xml.js";
import { faultError, strangeReply } from "./faults.js";

const LIMITS = { chars: 16 * 2 ** 20, tags: 500_000 };

export const SERVICES = {
  vim25: "/sdk",
  pbm: "/pbm",
  vsan: "/vsanHealth",
};

export interface MoRef {
  readonly type: string;
  readonly key: string;
}

export interface SoapCall {
  /** Default vim25. */
  readonly service?: keyof typeof SERVICES;
  readonly method: string;
  readonly on: MoRef;
  /** In the order of the schema. A name that begins with `@` is an attribute. */
  readonly args?: object;
  /** Of a write: what it changes, for the record. */
  readonly changes?: string;
}

const builder = new XMLBuilder({ ignoreAttributes: false, attributeNamePrefix: "@", suppressBooleanAttributes: false });

export const refElement = ({ type, key }: MoRef): object => ({ "@type": type, "#text": key });
export const refOf = ({ attributes, text }: Element): MoRef => ({ type: attributes.type ?? "", key: text });

export function envelopeOf({ service = "vim25", method, on, args }: SoapCall, cookie?: string): string {
  const envelope = {
    "@xmlns:soapenv": "http://schemas.xmlsoap.org/soap/envelope/",
    "@xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "@xmlns:xsd": "http://www.w3.org/2001/XMLSchema",
    // The services beside /sdk look for the session here.
    "soapenv:Header": service === "vim25" ? undefined : { vcSessionCookie: cookie },
    "soapenv:Body": { [method]: { "@xmlns": `urn:${service}`, _this: refElement(on), ...args } },
  };
  return `<?xml version="1.0" encoding="UTF-8"?>${builder.build({ "soapenv:Envelope": envelope })}`;
}

const child = (parent: Element | undefined, name: string): Element | undefined =>
  parent?.children.find((one) => one.name.replace(/^.*:/, "") === name);

const rootOf = ({ action, text }: Reply): Element | undefined =>
  parseXml(text.replace(/^(\s*<\?xml[^>]*>)?(\s*<!--.*?-->)*/s, ""), `The reply to ${action}`, LIMITS);

/** "urn:vsan/vSAN 7.0U3", from a file of service versions. */
export function versionIn(reply: Reply): string {
  const namespace = child(rootOf(reply), "namespace");
  return ["name", "version"].map((name) => child(namespace, name)?.text.trim()).join("/");
}

/** The element that holds the `returnval`s. Throws a `CloudError` for a fault, and for any other reply. */
export function responseIn(reply: Reply, method: string): Element {
  const { action, status } = reply;
  const body = child(rootOf(reply), "Body");
  const [response, fault] = [child(body, `${method}Response`), child(body, "Fault")];
  if (fault) {
    // A complaint about a login may quote it.
    const message = method === "Login" ? "" : textAt(fault, "faultstring");
    throw faultError(action, select(fault, "detail")[0]?.children[0], message);
  }
  if (status !== 200 || !response) throw strangeReply(reply);
  return response;
}
