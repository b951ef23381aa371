/** Runs a kubeconfig's `exec` credential plugin. What it prints on stdout is secret, and is never quoted. */
import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { isatty } from "node:tty";
import * as z from "zod";
import { parseYamlDocuments } from "../input/yaml.js";
import type { Cluster, Plugin, Proof } from "./kubeconfig.js";

/** Long enough to sign in through a browser. */
const TIMEOUT_MS = 120_000;
const OUTPUT_LIMIT_BYTES = 2 ** 20;
const COMPLAINT_LENGTH = 500;

const text = z.string().nullish();
const outputSchema = z.object({
  apiVersion: text,
  status: z.object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text }),
});

export async function runPlugin(plugin: Plugin, cluster: Cluster, ca: string | undefined): Promise<Proof> {
  const { command, apiVersion = "client.authentication.k8s.io/v1beta1", interactiveMode } = plugin;
  const fail = (cause: string): Error => new Error(`its credential plugin ${command} ${cause}`);
  const interactive = interactiveMode !== "Never" && isatty(0);
  if (interactiveMode === "Always" && !interactive) throw fail("needs a terminal");
  const info = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
    config: cluster.pluginConfig ?? null,
  };
  const spec = { cluster: plugin.provideClusterInfo ? info : undefined, interactive };
  const output = await execute(plugin, JSON.stringify({ kind: "ExecCredential", apiVersion, spec }), interactive, fail);

  let printed: z.infer<typeof outputSchema>;
  try {
    printed = outputSchema.parse(parseYamlDocuments(output, "it", { text: true, repeats: true })[0]);
  } catch {
    throw fail("printed no ExecCredential with a status");
  }
  if (plugin.apiVersion && printed.apiVersion !== apiVersion) throw fail(`did not answer in the version ${apiVersion}`);
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = printed.status;
  if (!cert !== !key) throw fail("gave a certificate or a key, but not both");
  if (!token?.trim() && !cert) throw fail("gave neither a token nor a certificate");
  const expires = Date.parse(expirationTimestamp ?? "");
  return {
    token: token?.trim(),
    ...(cert && key && { cert, key }),
    expires: Number.isNaN(expires) ? undefined : expires,
  };
}

/** It outlives a request that gives up on it, but neither keeps this process alive nor outlives it. */
function execute(plugin: Plugin, info: string, interactive: boolean, fail: (cause: string) => Error): Promise<Buffer> {
  const given = Object.fromEntries(plugin.env?.map(({ name, value = "" }) => [name, value]) ?? []);
  const child = spawn(plugin.command, plugin.args ?? [], {
    env: { ...process.env, ...given, KUBERNETES_EXEC_INFO: info },
    // On a terminal it may have a prompt to show. Elsewhere its words would break the log.
    stdio: [interactive ? "inherit" : "ignore", "pipe", isatty(2) ? "inherit" : "pipe"],
  });
  const pipes = [child.stdout, child.stderr] as (Socket | null)[];
  const kill = (): void => {
    child.kill("SIGKILL");
    for (const pipe of pipes) pipe?.destroy();
  };
  let timer: NodeJS.Timeout;
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let complaint = "";
    const giveUp = (cause: string, words = complaint): void =>
      reject(fail([cause, words.replace(/[\s\p{Cc}]+/gu, " ").trim()].filter(Boolean).join(": ")));
    timer = setTimeout(() => giveUp(`did not end in ${TIMEOUT_MS / 1000}s`), TIMEOUT_MS);
    child.stdout?.on("data", (chunk: Buffer) => {
      if ((size += chunk.length) > OUTPUT_LIMIT_BYTES) giveUp("printed more than 1 MiB");
      else chunks.push(chunk);
    });
    child.stderr?.on("data", (chunk: Buffer) => (complaint = (complaint + String(chunk)).slice(-COMPLAINT_LENGTH)));
    child.on("error", ({ code }: NodeJS.ErrnoException) => giveUp(`cannot be started (${code})`, plugin.installHint));
    // Success does not wait for the end of stderr, which an agent or a browser that it started may hold open.
    const printed = new Promise((done) => child.stdout?.on("end", done));
    child.on("exit", (code) => code === 0 && void printed.then(() => resolve(Buffer.concat(chunks))));
    child.on("close", (code, signal) => code !== 0 && giveUp(`ended with ${signal ?? `exit code ${code}`}`));
    for (const handle of [child, timer, ...pipes]) handle?.unref();
    process.once("exit", kill);
  }).finally(() => {
    clearTimeout(timer);
    process.off("exit", kill);
    kill();
  });
}
