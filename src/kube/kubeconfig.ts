/** What a kubeconfig says, read as kubectl reads it. Only the entries in use must make sense. */
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { Failure } from "../engine/errors.js";

export interface Cluster {
  readonly server: string;
  readonly caData?: string;
  readonly caFile?: string;
  readonly skipTLSVerify?: boolean;
  readonly tlsServerName?: string;
  readonly proxyUrl?: string;
  /** For a credential plugin. */
  readonly pluginConfig?: unknown;
}

export type User = Partial<z.output<ReturnType<typeof userSchema>>> & { readonly name: string };
export type Plugin = NonNullable<User["exec"]>;

/** One context of a kubeconfig. Its paths are absolute. */
export interface KubeConfig {
  readonly cluster: Cluster;
  readonly user?: User;
  readonly namespace?: string;
}

/** What shows who the server and the user are. The certificates and the key are PEM. */
export interface Proof {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly token?: string;
  /** In milliseconds since 1970. Absent: it lasts until it is refused. */
  readonly expires?: number;
}

/** As in Go, empty and null mean absent. */
const optional = <T>(schema: z.ZodType<T>) =>
  z.preprocess((value) => (value === "" ? undefined : (value ?? undefined)), schema.optional());
const text = optional(z.string());
const texts = optional(z.array(z.string()));
/** kubectl reads YAML 1.1, in which `yes` and `off` are booleans. */
const flag = optional(z.union([z.boolean(), z.stringbool()], "must be true or false"));
const name = z.coerce
  .string()
  .nullish()
  .transform((value) => value ?? "");
const pathIn = (file: string) => text.transform((path) => path && resolve(dirname(file), path));
const isUrl = (schemes: RegExp) => (url: string) => schemes.test(URL.parse(url)?.protocol ?? "");
const withScheme = (url: string) => (url.includes("://") ? url : `http://${url}`).replace(/\/$/, "");

const entries = optional(z.array(z.looseObject({ name }).nullable()));
const documentSchema = z.object({ "current-context": name, contexts: entries, clusters: entries, users: entries });
const contextSchema = z.object({ cluster: name, user: name, namespace: name });

const clusterSchema = (file: string) =>
  z
    .object({
      server: z.string().refine((url) => isUrl(/^https?:$/)(withScheme(url)), "is not an http or https URL"),
      "certificate-authority": pathIn(file),
      "certificate-authority-data": text,
      "insecure-skip-tls-verify": flag,
      "tls-server-name": text,
      "proxy-url": optional(z.string().refine(isUrl(/^(https?|socks5h?):$/), "is not an http, https or socks5 URL")),
      extensions: entries,
    })
    .transform(
      (cluster): Cluster => ({
        server: withScheme(cluster.server),
        caFile: cluster["certificate-authority"],
        caData: cluster["certificate-authority-data"],
        // It has credentials sent over HTTP too, which one who forgot "https://" does not mean.
        skipTLSVerify: cluster.server.includes("://") && cluster["insecure-skip-tls-verify"],
        tlsServerName: cluster["tls-server-name"],
        proxyUrl: cluster["proxy-url"],
        pluginConfig: cluster.extensions?.find((one) => one?.name === "client.authentication.k8s.io/exec")?.extension,
      }),
    );

const pluginSchema = (file: string) =>
  z.object({
    apiVersion: optional(z.enum(["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"])),
    command: z
      .string()
      .min(1, "is empty")
      .overwrite((command) => (command.includes("/") ? resolve(dirname(file), command) : command)),
    args: texts,
    env: optional(z.array(z.object({ name: z.string().min(1, "is empty"), value: text }))),
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: optional(z.enum(["Never", "IfAvailable", "Always"])),
  });

const providerSchema = z.object({
  name: z.literal("oidc", "must be oidc: kubectl has replaced the others with exec plugins"),
  config: z.record(z.string(), text),
});

const userSchema = (file: string) =>
  z
    .object({
      token: text,
      tokenFile: pathIn(file),
      "token-file": pathIn(file),
      "client-certificate": pathIn(file),
      "client-certificate-data": text,
      "client-key": pathIn(file),
      "client-key-data": text,
      username: text,
      password: text,
      exec: optional(pluginSchema(file)),
      "auth-provider": optional(providerSchema),
      as: text,
      "as-uid": text,
      "as-groups": texts,
      "as-user-extra": optional(z.record(z.string(), texts)),
    })
    .transform((user) => ({
      file,
      token: user.token,
      // kubectl does not know the second spelling, so that must not outrank a token.
      tokenFile: user.tokenFile ?? (user.token ? undefined : user["token-file"]),
      certFile: user["client-certificate"],
      certData: user["client-certificate-data"],
      keyFile: user["client-key"],
      keyData: user["client-key-data"],
      username: user.username,
      password: user.password,
      exec: user.exec,
      oidc: user["auth-provider"]?.config,
      as: user.as,
      asUid: user["as-uid"],
      asGroups: user["as-groups"],
      asExtra: user["as-user-extra"],
    }));

/** Why requests would not go out as the one whom this entry means. */
function faultOf(user: User, fields: readonly string[]): string | undefined {
  const { token, tokenFile, username, exec, oidc } = user;
  const certificate = user.certData ?? user.certFile;
  if (certificate && !(user.keyData ?? user.keyFile)) return "has a client certificate, but no client-key";
  if ((token ?? tokenFile) && username) return "has both a token and a username";
  if (exec && oidc) return "has both exec and auth-provider";
  if (!user.as && (user.asUid ?? user.asGroups?.[0] ?? Object.keys(user.asExtra ?? {})[0]) !== undefined) {
    return "has as-uid, as-groups or as-user-extra, but no as";
  }
  const meant = fields.filter((field) => !/^(as|as-.*|extensions)$/.test(field));
  if (meant.length === 0 || (token ?? tokenFile ?? certificate ?? username ?? exec ?? oidc)) return undefined;
  return "has no token, tokenFile, client certificate, username, exec or auth-provider, so it would be anonymous";
}

export interface KubeconfigFile extends z.output<typeof documentSchema> {
  readonly path: string;
}

/** Messages name the field but never its value, which may be a secret. */
function parse<T>(schema: z.ZodType<T>, input: unknown, what: string): T {
  const { data, error } = schema.safeParse(input ?? {}, {
    error(issue) {
      if (issue.code === "invalid_value") return `must be ${issue.values.join(" or ")}`;
      if (issue.code !== "invalid_type") return undefined;
      return issue.input === undefined ? "is missing" : `must be of the type ${issue.expected}`;
    },
  });
  if (!error) return data;
  const [issue] = error.issues;
  throw new Failure("InvalidInput", `${what}${issue?.path.join(".") || "it"} ${issue?.message}.`);
}

export const kubeconfigFile = (path: string, document: unknown): KubeconfigFile => ({
  ...parse(documentSchema, document, ""),
  path,
});

/** The whole entry comes from the first file that has its name. */
function find(files: readonly KubeconfigFile[], kind: "context" | "cluster" | "user", wanted: string) {
  for (const { path, [`${kind}s` as const]: list } of files) {
    const bodies = (list ?? []).flatMap((entry) => (entry?.name === wanted ? [entry[kind] ?? {}] : []));
    const what = `${path}: the ${kind} "${wanted}"`;
    if (new Set(bodies.map((body) => JSON.stringify(body))).size > 1) {
      throw new Failure("InvalidInput", `${what} is given twice, with different values.`);
    }
    const [body] = bodies;
    if (body === undefined) continue;
    const read = <T>(schemaOf: (file: string) => z.ZodType<T>): T =>
      parse(schemaOf(resolve(path)), body, `${what} cannot be used: `);
    return { what, read, fields: Object.keys(body) };
  }
  return undefined;
}

/** Throws `Failure("InvalidInput")` if the context, its cluster or its user cannot be used. */
export function selectContext(files: readonly KubeconfigFile[], wanted: string | undefined): KubeConfig {
  const invalid = (cause: string): Failure =>
    new Failure("InvalidInput", `${files.map(({ path }) => path).join(", ")}: ${cause}.`);
  const current = wanted ?? files.map((file) => file["current-context"]).find(Boolean);
  if (!current) throw invalid("no current-context is set");
  const context = find(files, "context", current)?.read(() => contextSchema);
  if (!context) throw invalid(`the context "${current}" does not exist`);
  const missing = (kind: "cluster" | "user"): Failure =>
    invalid(`the context "${current}" names the ${kind} "${context[kind]}", which does not exist`);
  const cluster = find(files, "cluster", context.cluster)?.read(clusterSchema);
  if (!cluster) throw missing("cluster");

  // Without TLS it is a proxy, such as kubectl's, that says who the user is.
  const secure = /^https:/i.test(cluster.server);
  const entry = find(files, "user", context.user);
  if (!entry && context.user && secure) throw missing("user");
  const user = entry && { name: context.user, ...entry.read(userSchema) };
  const fault = user && faultOf(user, secure ? entry.fields : []);
  if (fault) throw new Failure("InvalidInput", `${entry.what} ${fault}.`);
  return { cluster, user, namespace: context.namespace.trim() || undefined };
}
