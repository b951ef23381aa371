/** One entry of clouds.yaml, merged with secure.yaml and its profile. No `OS_*` variable changes it. */
import { createSecureContext } from "node:tls";
import * as z from "zod";
import { Failure, messageOf } from "../../../engine/errors.js";
import { firstOf } from "../../../engine/report.js";
import { parseYaml } from "../../../input/yaml.js";
import type { TlsOptions } from "../../../net/agent.js";
import { usualAuthorities } from "../../../net/authorities.js";
import type { ConfigFiles } from "./config-files.js";

const URL_LIMIT = 2048;
const AUTH_TYPE = /^((v[23])?(password|token)|(v3)?applicationcredential)$/i;

const secret = z.string("must be text").optional();
const text = z.string("must be text").trim().optional();

const authSchema = z.object(
  {
    auth_url: z
      .url({ protocol: /^https?$/, error: "must be Keystone's http or https URL" })
      .max(URL_LIMIT, "is too long"),
    username: text,
    user_id: text,
    password: secret,
    token: text,
    project_id: text,
    project_name: text,
    tenant_id: text,
    tenant_name: text,
    user_domain_id: text,
    user_domain_name: text,
    project_domain_id: text,
    project_domain_name: text,
    domain_id: text,
    domain_name: text,
    default_domain: text,
    application_credential_id: text,
    application_credential_name: text,
    application_credential_secret: secret,
  },
  "is missing",
);

const entrySchema = z.object({
  auth: authSchema,
  auth_type: text.refine(
    (type) => !type || AUTH_TYPE.test(type),
    "must be password, token or v3applicationcredential. For another method, issue a token and give that",
  ),
  region_name: text,
  interface: text,
  endpoint_type: text,
  identity_api_version: text,
  verify: z.stringbool("must be true or false").default(true),
  cacert: text,
  cert: text,
  key: text,
});

export type CloudConfig = z.output<typeof entrySchema>;
type Fields = Readonly<Record<string, unknown>>;

const isMap = (value: unknown): value is Fields => typeof value === "object" && value !== null && !Array.isArray(value);
const invalid = (message: string): Failure => new Failure("InvalidInput", message);

/** Later layers win. Field names lose their case, and empty fields count as absent. */
function merge(layers: readonly unknown[]): Fields {
  const merged = new Map<string, { readonly value?: unknown; readonly maps?: Fields[] }>();
  for (const [field, value] of layers.filter(isMap).flatMap((layer) => Object.entries(layer))) {
    const name = field.toLowerCase();
    if (value === null || value === "") continue;
    if (!isMap(value)) merged.set(name, { value });
    else if (!merged.get(name)?.maps?.push(value)) merged.set(name, { maps: [value] });
  }
  return Object.fromEntries([...merged].map(([name, { value, maps }]) => [name, maps ? merge(maps) : value]));
}

/** The entries of a file, by name. Every scalar stays text, since a password may look like a number. */
async function readEntries(files: ConfigFiles, stem: Parameters<ConfigFiles["find"]>[0], section: string) {
  const file = await files.find(stem);
  if (!file) return undefined;
  const root = parseYaml(file.text, file.name, { text: true });
  const entries = Object.entries(isMap(root) ? root : {}).find(([field]) => field.toLowerCase() === section)?.[1];
  return { name: file.name, entries: new Map(Object.entries(isMap(entries) ? entries : {})) };
}

/** Without `region_name` the first of `regions` is used. A region's `values` override the entry. */
function inRegion(entry: Fields): Fields {
  const listed: unknown[] = Array.isArray(entry.regions) ? entry.regions : [];
  const regions = listed.map((region) => (isMap(region) ? merge([region]) : { name: region }));
  const name = entry.region_name ?? regions[0]?.name;
  return merge([entry, regions.find((region) => region.name === name)?.values, { region_name: name ?? null }]);
}

export async function readConfig(cloud: string, files: ConfigFiles): Promise<CloudConfig> {
  const main = await readEntries(files, "clouds", "clouds");
  if (!main) throw new Failure("AuthenticationFailed", `There is no clouds.yaml in ${files.place}.`);
  if (!main.entries.has(cloud)) {
    const others = sample([...main.entries.keys()]) || "none, under the key clouds";
    throw new Failure("AuthenticationFailed", `${main.name} has no cloud named ${cloud}. It has: ${others}.`);
  }
  const secure = await readEntries(files, "secure", "clouds");
  const own = merge([main.entries.get(cloud), secure?.entries.get(cloud)]);
  const profileName = own.profile ?? own.cloud;
  let profile: unknown;
  if (typeof profileName === "string") {
    profile = (await readEntries(files, "clouds-public", "public-clouds"))?.entries.get(profileName.trim());
  }
  const result = entrySchema.safeParse(inRegion(merge([profile, own])));
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `clouds.${cloud}.${path.join(".")} ${message}`);
  if (profileName !== undefined && !profile) faults.push("its profile is in no clouds-public.yaml");
  throw invalid(`${main.name}: ${faults.join("; ")}.`);
}

/** `trusted` are certificates to accept besides the usual ones. */
export async function readTls(
  config: CloudConfig,
  files: ConfigFiles,
  trusted: readonly string[],
): Promise<TlsOptions> {
  const [cacert, cert, key] = await Promise.all(
    (["cacert", "cert", "key"] as const).map(async (field) => {
      const value = config[field];
      const pem = !value || value.includes("-----BEGIN ") ? value : await files.pem(field, value);
      if (pem && !pem.includes("-----BEGIN ")) throw invalid(`${field} in clouds.yaml names a file that is not PEM.`);
      return pem;
    }),
  );
  const ca = cacert || trusted.length > 0 ? [...(cacert ? [cacert] : await usualAuthorities()), ...trusted] : undefined;
  const identity = { cert, key: key ?? cert };
  try {
    if (cert) createSecureContext(identity);
  } catch (error) {
    throw invalid(`cert and key in clouds.yaml cannot be used: ${messageOf(error)}.`);
  }
  return { ca, ...identity, rejectUnauthorized: config.verify };
}

const clip = (name: string): string => name.slice(0, 100);
/** For a message: names that a file or a cloud gives, which may be many and long. */
export const sample = (names: readonly string[]): string => firstOf(names, 20, clip);
