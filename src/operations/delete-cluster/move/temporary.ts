/** An external cluster on this machine, made with kind or minikube. The user's own kubeconfig is never touched. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { clauseOf, Failure } from "../../../engine/errors.js";
import { openKubeConfig } from "../../../kube/config.js";
import type { KubeConfig } from "../../../kube/kubeconfig.js";
import { objectKey } from "../../../kube/objects.js";
import type { ClusterName } from "../../../platforms/clusterapi/objects.js";

/** kind adds a suffix to make a host name, which has 63 characters at most. */
const LONGEST_STEM = 38;

/** Runs the tool with these arguments and a scratch KUBECONFIG, and resolves to its stdout. */
type Run = (...args: string[]) => Promise<string>;

interface Tool {
  readonly program: string;
  list(run: Run): Promise<string[]>;
  /** Starts the cluster. One that exists is left with what it holds. */
  start(run: Run, name: string, exists: boolean): Promise<unknown>;
  /** Leaves the cluster's kubeconfig in `file`. */
  export(run: Run, name: string, file: string): Promise<unknown>;
  removal(name: string): string[];
}

const profiles = z.array(z.object({ Name: z.string() })).nullish();

const TOOLS: readonly Tool[] = [
  {
    program: "kind",
    list: async (run) => (await run("get", "clusters")).split(/\s+/),
    start: async (run, name, exists) => exists || run("create", "cluster", "--name", name, "--wait", "5m"),
    export: async (run, name, file) => writeFile(file, await run("get", "kubeconfig", "--name", name)),
    removal: (name) => ["delete", "cluster", "--name", name],
  },
  {
    program: "minikube",
    async list(run) {
      const { valid, invalid } = z
        .object({ valid: profiles, invalid: profiles })
        .parse(JSON.parse(await run("profile", "list", "--output", "json")));
      return [...(valid ?? []), ...(invalid ?? [])].map(({ Name }) => Name);
    },
    start: (run, name) => run("start", "--profile", name),
    export: (run, name) => run("update-context", "--profile", name),
    removal: (name) => ["delete", "--profile", name],
  },
];

export class TemporaryCluster {
  private constructor(
    private readonly tool: Tool,
    readonly name: string,
    public exists: boolean,
  ) {}

  /**
   * The temporary cluster of this Cluster, with the tool that has it or else the first that works. Otherwise, why
   * there can be none.
   */
  static async of(cluster: ClusterName, signal: AbortSignal): Promise<TemporaryCluster | string> {
    // The hash tells a-b/c from a/b-c, and long names from each other.
    const hash = createHash("sha256").update(objectKey(cluster)).digest("hex").slice(0, 8);
    const stem = `teardown-${cluster.namespace}-${cluster.name}`.replaceAll(".", "-").slice(0, LONGEST_STEM);
    const name = `${stem}-${hash}`;
    const usable: TemporaryCluster[] = [];
    let cause = "neither kind nor minikube is on PATH";
    for (const tool of TOOLS) {
      try {
        const exists = (await withScratch(tool, signal, (run) => tool.list(run))).includes(name);
        if (exists) return new TemporaryCluster(tool, name, true);
        usable.push(new TemporaryCluster(tool, name, false));
      } catch (error) {
        signal.throwIfAborted();
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") cause = clauseOf(error);
      }
    }
    return usable[0] ?? cause;
  }

  get description(): string {
    return `the temporary ${this.tool.program} cluster ${this.name}`;
  }

  get removalCommand(): string {
    return [this.tool.program, ...this.tool.removal(this.name)].join(" ");
  }

  /** Without `start` it changes nothing, and fails unless the cluster runs. */
  open(signal: AbortSignal, start: boolean): Promise<KubeConfig> {
    const { tool, name, exists } = this;
    return withScratch(tool, signal, async (run, file) => {
      if (start) {
        this.exists = true;
        await tool.start(run, name, exists);
      }
      await tool.export(run, name, file);
      return openKubeConfig(file, undefined, { signal });
    });
  }

  async remove(signal: AbortSignal): Promise<void> {
    await withScratch(this.tool, signal, (run) => run(...this.tool.removal(this.name)));
  }
}

async function withScratch<T>(
  { program }: Tool,
  signal: AbortSignal,
  work: (run: Run, file: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "teardown-"));
  const file = join(folder, "kubeconfig");
  const run: Run = (...args) =>
    new Promise((resolve, reject) => {
      const options = { env: { ...process.env, KUBECONFIG: file }, signal, maxBuffer: 2 ** 24 };
      execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        if (signal.aborted || error.code === "ENOENT") return reject(signal.reason ?? error);
        const lines = stderr.trim().split("\n");
        const said =
          lines.find((line) => /^ERROR|Exiting due to/.test(line)) ?? (lines.at(-1) || `exit status ${error.code}`);
        reject(new Failure("Incomplete", `\`${program} ${args.join(" ")}\` failed: ${clauseOf(said.trim())}.`));
      }).stdin?.end();
    });
  try {
    return await work(run, file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
