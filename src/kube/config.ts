import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { KubeConfig } from "@kubernetes/client-node";
import { Failure, messageOf } from "../engine/errors.js";

/**
 * Loads `file`, else what kubectl would: `KUBECONFIG`, `~/.kube/config`, the Pod's ServiceAccount. It never falls
 * back to a default address. The files are trusted, since a kubeconfig may name a command to run.
 */
export function loadKubeConfig(file?: string, context?: string): KubeConfig {
  const usual = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = usual.length > 0 ? usual : [join(homedir(), ".kube", "config")];
  const files = file === undefined ? candidates.filter((path) => existsSync(path)) : [file];
  const config = new KubeConfig();
  if (files.length === 0) {
    if (usual.length > 0 || !process.env.KUBERNETES_SERVICE_HOST) {
      throw new Failure("InvalidInput", `No kubeconfig at ${candidates.join(" or ")}. Name one with --kubeconfig.`);
    }
    config.loadFromCluster();
    return config;
  }
  // Of two entries with one name the first counts, as in kubectl.
  const parts = files.map(read);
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

function read(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    const text = legacyHookDecode(readFileSync(file));
    if (text.trim()) config.loadFromString(text);
    config.makePathsAbsolute(dirname(resolve(file)));
    return config;
  } catch (error) {
    // The later lines of a YAML error quote the file, and so its credentials.
    throw new Failure("InvalidInput", `${file} cannot be read as a kubeconfig: ${messageOf(error).split("\n")[0]}`);
  }
}
