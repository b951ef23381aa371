/** What the operator's flags and environment give a Job. It runs in a tenant's namespace, so it gets no secret of ours. */
import { X509Certificate } from "node:crypto";
import { Failure } from "../../../engine/errors.js";
import type { KubeClient } from "../../../kube/client.js";
import { CONFIG_MAPS, type ResourceType, SECRETS } from "../../../kube/objects.js";
import type { Holder, Named } from "../../tenancy/inputs.js";

/** How the operator reaches the clouds. None of these is an identity. */
const PASSED_ON =
  /^((https?|no)_proxy|AWS_ENDPOINT_URL(_\w+)?|AWS_USE_(FIPS|DUALSTACK)_ENDPOINT|TEARDOWN_SKIP_REGIONS)$/i;
const PROXY_KEY = /^((https?|no)_proxy|(HTTPS?|NO)_PROXY)$/;
/** The kubelet ignores a pull secret of any other type. */
const PULL_SECRET_TYPES = ["kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg"];

export interface Toleration {
  readonly key?: string;
  readonly operator: "Equal" | "Exists";
  readonly value?: string;
  readonly effect?: string;
}

/** Secrets and ConfigMaps are those of the request's namespace. */
export interface JobSettings {
  /** Default: that of the operator's own Pod. */
  readonly image?: string;
  readonly pullSecrets?: readonly string[];
  readonly tolerations?: readonly Toleration[];
  readonly nodeSelector?: Readonly<Record<string, string>>;
  readonly caBundle?: { readonly name: string; readonly key: string };
  readonly proxySecret?: string;
}

/** The settings, as one namespace meets them. */
export interface Equipment extends JobSettings {
  /** Those of the proxy's Secret that become variables. */
  readonly proxyKeys?: readonly string[];
}

export interface Environment {
  readonly variables: readonly { readonly name: string; readonly value?: string; readonly valueFrom?: object }[];
  /** The operator's variables that hold a password, and that nothing replaces. */
  readonly withheld: readonly string[];
}

export function namedBy({ pullSecrets = [], caBundle, proxySecret }: JobSettings): Named[] {
  const secrets = [...pullSecrets, ...(proxySecret ? [proxySecret] : [])].map((name) => ({ type: SECRETS, name }));
  return caBundle ? [...secrets, { type: CONFIG_MAPS, name: caBundle.name }] : secrets;
}

/** Throws a `Failure` that names all that the namespace lacks of what the settings refer to. */
export async function equipmentIn(
  client: KubeClient,
  namespace: string | undefined,
  settings: JobSettings,
): Promise<Equipment> {
  const { pullSecrets = [], caBundle, proxySecret } = settings;
  const faults: string[] = [];
  async function read(
    flag: string,
    type: ResourceType,
    name: string,
    faultOf: (holder: Holder) => string | false,
  ): Promise<Holder | undefined> {
    const holder = await client.find<Holder>(type, { namespace, name });
    const fault = holder ? faultOf(holder) : `does not exist in the namespace ${namespace}. Create it`;
    if (fault) faults.push(`The ${type.kind} ${name}, which the operator's ${flag} names, ${fault}.`);
    return holder;
  }
  for (const name of pullSecrets) await read("--job-pull-secret", SECRETS, name, faultOfPullSecret);
  if (caBundle)
    await read("--job-ca-bundle", CONFIG_MAPS, caBundle.name, (holder) => faultOfBundle(holder, caBundle.key));
  const proxy = proxySecret ? await read("--job-proxy-secret", SECRETS, proxySecret, faultOfProxy) : undefined;
  if (faults.length > 0) throw new Failure("InvalidInput", faults.join(" "));
  return { ...settings, proxyKeys: proxyKeysOf(proxy) };
}

export function environmentOf({ proxySecret, proxyKeys: keys = [] }: Equipment): Environment {
  const own = Object.entries(process.env)
    .filter(([name]) => PASSED_ON.test(name) && !keys.some((key) => key.toUpperCase() === name.toUpperCase()))
    .map(([name, value = ""]) => ({ name, value }));
  return {
    variables: [
      ...own.filter(({ value }) => !value.includes("@")),
      ...keys.map((key) => ({ name: key, valueFrom: { secretKeyRef: { name: proxySecret, key } } })),
    ],
    withheld: own.filter(({ value }) => value.includes("@")).map(({ name }) => name),
  };
}

/** No other key becomes a variable, since some would make Node.js run a Secret's code. */
const proxyKeysOf = (secret?: Holder): string[] => Object.keys(secret?.data ?? {}).filter((key) => PROXY_KEY.test(key));

function faultOfProxy(secret: Holder): string | false {
  return !proxyKeysOf(secret).some((key) => /^http/i.test(key)) && "has neither the key HTTPS_PROXY nor HTTP_PROXY";
}

function faultOfPullSecret({ type = "Opaque" }: Holder): string | false {
  return !PULL_SECRET_TYPES.includes(type) && `is of the type ${type}, not ${PULL_SECRET_TYPES[0]}`;
}

/** Node.js would start without a bundle that it cannot read, and say so only in a line of plain text. */
function faultOfBundle({ data, binaryData }: Holder, key: string): string | false {
  const pem = data?.[key] ?? (binaryData?.[key] && Buffer.from(binaryData[key], "base64").toString());
  if (pem === undefined) return `has no key ${key}`;
  const blocks = pem.split(/(?=^-----BEGIN CERTIFICATE-----)/m).filter((block) => block.startsWith("-----BEGIN CERT"));
  try {
    return blocks.map((block) => new X509Certificate(block)).length === 0 && `has no PEM certificate under ${key}`;
  } catch {
    return `has a damaged certificate under ${key}`;
  }
}
