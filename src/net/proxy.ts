/** Which proxy serves a URL. The variables mean what they mean to Go programs, such as kubectl and the installer. */
import { BlockList, isIP } from "node:net";
import { domainToASCII } from "node:url";
import { CloudError } from "../engine/errors.js";

/** The last is a machine's metadata service, which gives its tokens in plain text. */
const ALWAYS_DIRECT = ["127.0.0.0/8", "::1", "169.254.169.254"];

const setting = (name: string): string => process.env[name] || process.env[name.toLowerCase()] || "";
const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 4 ? "ipv4" : "ipv6");

/** Undefined for a direct connection. Throws a fatal `CloudError` if the variable names no usable proxy. */
export function proxyFor(url: URL): URL | undefined {
  const secure = url.protocol === "https:";
  const variable = secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = setting(variable).trim();
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (!value || host === "localhost") return undefined;
  const port = url.port || (secure ? "443" : "80");
  const entries = [...ALWAYS_DIRECT, ...setting("NO_PROXY").toLowerCase().split(",")];
  if (entries.some((entry) => covers(entry.trim(), host, port))) return undefined;
  const proxy = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  // The value may hold a password.
  throw new CloudError("fatal", `${variable} is not the address of an http or https proxy`);
}

/** An entry that cannot be understood covers nothing. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const [, network, bits] = /^([^/]+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inRange(host, network, Number(bits));
  const [, name = entry, onlyPort] = /^\[(.*)\]:(\d*)$/.exec(entry) ?? /^([^:]*):(\d*)$/.exec(entry) ?? [];
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (isIP(name) || isIP(host)) return inRange(host, name);
  const [, subdomainsOnly, written = ""] = /^(\*?\.)?(.*)$/s.exec(name) ?? [];
  const domain = /^\p{ASCII}*$/u.test(written) ? written : domainToASCII(written);
  return host.endsWith(`.${domain}`) || (!subdomainsOnly && host === domain);
}

/** No name is resolved. An IPv4 address is the same in its IPv6 form, but is in no IPv6 range. */
function inRange(host: string, network: string, bits?: number): boolean {
  const width = isIP(network) === 4 ? 32 : 128;
  if (!isIP(host) || !isIP(network) || (bits ?? 0) > width) return false;
  if (isIP(host) === 4 && width === 128 && (bits ?? width) < 96) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? width, familyOf(network));
  return range.check(host, familyOf(host));
}
