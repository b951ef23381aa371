import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { Failure, messageOf } from "../engine/errors.js";
import { type Patience, readUpTo, readUpToSync } from "../metadata/file.js";
import { parseYaml, YAML_LIMIT_BYTES } from "../metadata/yaml.js";

/**
 * Loads `file`, else what kubectl would: `KUBECONFIG`, `~/.kube/config`, the Pod's ServiceAccount. It never falls
 * back to a default address. The files are trusted, since a kubeconfig may name a command to run.
 */
export function loadKubeConfig(file?: string, context?: string): KubeConfig {
  const files = filesOf(file);
  const parts = files.map((path) => {
    try {
      return parse(path, readUpToSync(YAML_LIMIT_BYTES, path));
    } catch (error) {
      throw unreadable(path, error);
    }
  });
  return merge(files, parts, context);
}

/** Like `loadKubeConfig`, for a run: a file that is a pipe holds up neither its timeout nor a signal. */
export async function openKubeConfig(
  file: string | undefined,
  context: string | undefined,
  patience: Patience,
): Promise<KubeConfig> {
  const files = filesOf(file);
  const parts: KubeConfig[] = [];
  for (const path of files) {
    try {
      parts.push(parse(path, await readUpTo(YAML_LIMIT_BYTES, path, patience)));
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  return merge(files, parts, context);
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

function merge(files: readonly string[], parts: readonly KubeConfig[], context: string | undefined): KubeConfig {
  const config = new KubeConfig();
  if (files.length === 0) {
    config.loadFromCluster();
    return config;
  }
  // Of two entries with one name the first counts, as in kubectl.
  const currentContext = context ?? parts.find((part) => part.currentContext)?.currentContext;
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    users: parts.flatMap((part) => part.users),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext,
  });
  const server = config.getCurrentCluster()?.server;
  if (server === undefined || !/^https?:\/\//.test(server) || !URL.canParse(server)) {
    const cause = currentContext
      ? `the context "${currentContext}" does not lead to a cluster with an https:// server`
      : "no current-context is set";
    throw new Failure("InvalidInput", `${files.join(", ")}: ${cause}.`);
  }
  return config;
}

function parse(file: string, bytes: Buffer): KubeConfig {
  const config = new KubeConfig();
  // The library takes only text. As JSON it has no aliases, and is known to be within the limits.
  config.loadFromString(JSON.stringify(parseYaml(bytes, "it") ?? {}));
  config.makePathsAbsolute(dirname(resolve(file)));
  return config;
}

function unreadable(file: string, error: unknown): Failure {
  // The later lines of the library's errors may quote the file, and so its credentials.
  return new Failure("InvalidInput", `${file} cannot be read as a kubeconfig: ${messageOf(error).split("\n")[0]}`);
}
