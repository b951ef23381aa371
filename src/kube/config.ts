import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { Failure, messageOf } from "../engine/errors.js";
import { type Patience, readUpTo } from "../input/file.js";
import { parseYamlDocuments, YAML_LIMIT_BYTES } from "../input/yaml.js";
import { type KubeConfig, type KubeconfigFile, kubeconfigFile, selectContext } from "./kubeconfig.js";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/**
 * Loads `file`, else what kubectl would: `KUBECONFIG`, `~/.kube/config`, the Pod's ServiceAccount. It never falls
 * back to a default address. The files are trusted, since a kubeconfig may name a command to run.
 * One that is a pipe holds up neither a run's timeout nor its signal.
 */
export async function openKubeConfig(file?: string, context?: string, patience?: Patience): Promise<KubeConfig> {
  const files: KubeconfigFile[] = [];
  for (const path of filesOf(file)) {
    try {
      // kubectl reads only the first document, and takes the last of a repeated key.
      const [document] = parseYamlDocuments(await readUpTo(YAML_LIMIT_BYTES, path, patience), "it", { repeats: true });
      files.push(kubeconfigFile(path, document));
    } catch (error) {
      throw new Failure("InvalidInput", `${path} cannot be read as a kubeconfig: ${messageOf(error)}`);
    }
  }
  if (files.length > 0) return selectContext(files, context);
  if (context) throw new Failure("InvalidInput", `There is no kubeconfig in which to find the context "${context}".`);
  return serviceAccount();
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

function serviceAccount(): KubeConfig {
  const { KUBERNETES_SERVICE_HOST: host = "", KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  const namespace = join(SERVICE_ACCOUNT, "namespace");
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      caFile: join(SERVICE_ACCOUNT, "ca.crt"),
    },
    user: { name: "ServiceAccount", tokenFile: join(SERVICE_ACCOUNT, "token") },
    namespace: (existsSync(namespace) && readFileSync(namespace, "utf8").trim()) || undefined,
  };
}
