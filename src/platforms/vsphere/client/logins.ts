/** Which vCenters to enter, and as whom. No message quotes a password. */
import * as z from "zod";
import { Failure } from "../../../engine/errors.js";
import { except, pluck } from "../../../engine/lists.js";
import { parse } from "../../../input/parse.js";
import { parseYaml } from "../../../input/yaml.js";
import type { Access } from "../../shared/connection.js";
import { hostOf } from "../definition.js";

export interface Login {
  readonly host: string;
  readonly username: string;
  readonly password: string;
}

const missing = (message: string): Failure => new Failure("AuthenticationFailed", message);

const text = z.string().min(1, "is empty");
/** Go reads the names in any letter case. */
const entry = z
  .record(z.string(), z.unknown())
  .transform((fields) => Object.fromEntries(Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value])))
  .pipe(
    z.object({ vcenter: text.refine(hostOf, "is not a host name or an https URL"), username: text, password: text }),
  );

/** vCenter allows no line break in a password, so one at the end is an editor's or a shell's. */
const loginAt = (host: string, username: string, password: string): Login => ({
  host,
  username: username.trim(),
  password: password.replace(/[\r\n]+$/, ""),
});

export function loginsFor(hosts: readonly string[], access: Access | undefined, warn: (text: string) => void): Login[] {
  const { secret } = access ?? {};
  if (secret?.vCenters?.trim()) return listed(hosts, secret.vCenters, warn);
  // The hosts may be a tenant's, so this process lends its own password to no request.
  const { username, password } = access
    ? (secret ?? {})
    : { username: process.env.GOVC_USERNAME, password: process.env.GOVC_PASSWORD };
  if (username?.trim() && password?.trim()) return hosts.map((host) => loginAt(host, username, password));
  throw missing(
    access
      ? "vSphere needs a credentials Secret with the keys username and password, or with vCenters."
      : "No vSphere credentials were found. Set GOVC_USERNAME and GOVC_PASSWORD, or give the installer's metadata.json.",
  );
}

/** As in Hive, the list replaces the hosts. A vCenter may have got another name, but none may be left out. */
function listed(hosts: readonly string[], yaml: string, warn: (text: string) => void): Login[] {
  const source = "vCenters in the credentials";
  const nameOf = (index: string): string => `${source}: entry ${Number(index) + 1}`;
  const entries = parse(z.array(entry), parseYaml(yaml, source, { text: true }), nameOf, source);
  const all = entries.map(({ vcenter, username, password }) => loginAt(hostOf(vcenter) ?? "", username, password));
  const logins = [...new Map(all.map((login) => [login.host, login])).values()];
  const [dropped, added] = [except(hosts, pluck(logins, "host")), except(pluck(logins, "host"), hosts)];
  if (dropped.length > added.length)
    throw missing(`${source} has no entry for ${dropped.join(" or ")}, where the cluster may have machines.`);
  if (dropped.length > 0) warn(`${source} names ${added.join(", ")}, so ${dropped.join(", ")} is not searched.`);
  return logins.sort((a, b) => a.host.localeCompare(b.host));
}
