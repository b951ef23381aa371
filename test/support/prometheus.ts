import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { ROOT, SEALED_ENV, scratch, until } from "./command.js";

const unpacked = (path) =>
  join(execFileSync(join(ROOT, "test/rigs/prometheus.sh"), ["root"], { encoding: "utf8" }).trim(), path);

/** A new folder with these values as YAML files. */
function folderOf(files) {
  const folder = scratch();
  for (const [name, value] of Object.entries(files)) writeFileSync(join(folder.dir, name), stringify(value));
  return folder;
}

/** Runs promtool among `files`, and returns its exit code and all that it printed. */
export function promtool(args, files) {
  const { dir, remove } = folderOf(files);
  const options = { cwd: dir, env: SEALED_ENV, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync(unpacked("usr/bin/promtool"), args, options);
  remove();
  return { code: status, output: stdout + stderr };
}

/** Starts Prometheus on loopback with these rules and one scrape job. It scrapes and evaluates every second. */
export async function startPrometheus(rules, job) {
  const global = { scrape_interval: "1s", evaluation_interval: "1s" };
  const { dir, remove } = folderOf({
    "rules.yaml": rules,
    "prometheus.yml": { global, rule_files: ["rules.yaml"], scrape_configs: [job] },
  });
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"];
  const child = spawn(unpacked("usr/bin/prometheus"), flags, { cwd: dir, env: SEALED_ENV });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  async function stop() {
    child.kill("SIGKILL");
    await closed;
    remove();
  }
  const address = await until("Prometheus", () => {
    if (child.exitCode !== null) throw new Error(`Prometheus has exited:\n${log}`);
    return log.includes("Server is ready") && /"Listening on" address=(\S+)/.exec(log)?.[1];
  }).catch(async (error) => {
    await stop();
    throw error;
  });

  async function ask(path, parameters) {
    const reply = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { data, error } = await reply.json();
    if (error) throw new Error(`${JSON.stringify(parameters)}: ${error}`);
    return data;
  }
  return {
    ask,
    /** The present samples, each as its labels and a `value`. */
    async query(query) {
      const { result } = await ask("query", { query });
      return result.map(({ metric: { __name__, ...labels }, value }) => ({ ...labels, value: Number(value[1]) }));
    },
    stop,
  };
}
