import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { ROOT, SEALED_ENV, scratch } from "./command.js";
import { TOOLS } from "./tools.js";

export const CHART = join(ROOT, "charts/teardown");

/** How docs/install.md takes over what kubectl has installed. */
export const TAKE_OVER = ["--take-ownership", "--server-side=false"];

export const documentsIn = (text) =>
  parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);

/** Objects by "Kind/name". */
export const byName = (objects) => Object.fromEntries(objects.map((one) => [`${one.kind}/${one.metadata.name}`, one]));

export const kustomize = (dir) =>
  documentsIn(execFileSync("kubectl", ["kustomize", dir], { cwd: ROOT, env: SEALED_ENV, encoding: "utf8" }));

/** Runs the real helm, with none of your own settings or clusters. Resolves to stdout; rejects with stderr. */
export function helm(args, { values, kubeconfig = SEALED_ENV.KUBECONFIG } = {}) {
  const home = scratch();
  const env = { ...SEALED_ENV, HOME: home.dir, KUBECONFIG: kubeconfig };
  return new Promise((resolve, reject) => {
    const all = values ? [...args, "--values=-"] : args;
    const child = execFile(join(TOOLS, "helm"), all, { env }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(stdout),
    );
    child.stdin.on("error", () => {}).end(JSON.stringify(values));
  }).finally(home.remove);
}

export const render = async (values, { namespace = "teardown-system", chart = CHART } = {}) =>
  documentsIn(await helm(["template", "teardown", chart, "--namespace", namespace], { values }));
