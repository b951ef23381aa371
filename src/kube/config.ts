import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { Failure, messageOf } from "../engine/errors.js";
import { type Patience, readUpTo, readUpToSync } from "../metadata/file.js";
import { parseYamlDocuments, YAML_LIMIT_BYTES } from "../metadata/yaml.js";
import { type KubeConfig, type KubeconfigFile, kubeConfigOf, kubeconfigFile, selectContext } from "./kubeconfig.js";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/**
 * Loads `file`, else what kubectl would: `KUBECONFIG`, `~/.kube/config`, the Pod's ServiceAccount. It never falls
 * back to a default address. The files are trusted, since a kubeconfig may name a command to run.
 */
export function loadKubeConfig(file?: string, context?: string): KubeConfig {
  const parts = filesOf(file).map((path) => {
    try {
      return parse(path, readUpToSync(YAML_LIMIT_BYTES, path));
    } catch (error) {
      throw unreadable(path, error);
    }
  });
  return merge(parts, context);
}

/** Like `loadKubeConfig`, for a run: a file that is a pipe holds up neither its timeout nor a signal. */
export async function openKubeConfig(
  file: string | undefined,
  context: string | undefined,
  patience: Patience,
): Promise<KubeConfig> {
  const parts: KubeconfigFile[] = [];
  for (const path of filesOf(file)) {
    try {
      parts.push(parse(path, await readUpTo(YAML_LIMIT_BYTES, path, patience)));
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return merge(parts, context);
}

/** None means the Pod's ServiceAccount. */
function filesOf(file: string | undefined): string[] {
  const usual = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = usual.length > 0 ? usual : [join(homedir(), ".kube", "config")];
  const files = file === undefined ? candidates.filter((path) => existsSync(path)) : [file];
  if (files.length === 0 && (usual.length > 0 || !process.env.KUBERNETES_SERVICE_HOST)) {
    throw new Failure("InvalidInput", `No kubeconfig at ${candidates.join(" or ")}. Name one with --kubeconfig.`);
  }
  return files;
}

function merge(files: readonly KubeconfigFile[], context: string | undefined): KubeConfig {
  if (files.length > 0) return selectContext(files, context);
  if (context) throw new Failure("InvalidInput", `There is no kubeconfig in which to find the context "${context}".`);
  const { KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const namespace = join(SERVICE_ACCOUNT, "namespace");
  return kubeConfigOf(
    { server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`, caFile: join(SERVICE_ACCOUNT, "ca.crt") },
    { name: "ServiceAccount", tokenFile: join(SERVICE_ACCOUNT, "token") },
    existsSync(namespace) ? readFileSync(namespace, "utf8") : undefined,
  );
}

/** kubectl reads only the first document, and takes the last of a repeated key. */
function parse(file: string, bytes: Buffer): KubeconfigFile {
  return kubeconfigFile(file, parseYamlDocuments(bytes, "it", { repeats: true })[0]);
}

function unreadable(file: string, error: unknown): Failure {
  return new Failure("InvalidInput", `${file} cannot be read as a kubeconfig: ${messageOf(error)}`);
}
