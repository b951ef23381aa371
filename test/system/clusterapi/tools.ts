/** Stand-ins for kind and minikube. The cluster that they "start" is a control plane that is running already. */
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = `
const fs = require("node:fs");
const { basename, join } = require("node:path");
const [tool, args] = [basename(__filename), process.argv.slice(2)];
const at = (name) => join(__dirname, name);
const name = args[args.findIndex((arg) => arg === "--name" || arg === "--profile") + 1];
const running = fs.existsSync(at("running")) ? [fs.readFileSync(at("running"), "utf8")] : [];
const fail = (text) => (console.error("ERROR: " + text), process.exit(1));
const kubeconfig = () => (running.includes(name) ? fs.readFileSync(at("kubeconfig"), "utf8") : fail("no such cluster"));
const start = () => {
  if (fs.existsSync(at("broken"))) fail("no container runtime");
  if (!/^[a-z0-9-]{1,49}$/.test(name)) fail("bad name");
  fs.writeFileSync(at("running"), name);
  fs.writeFileSync(process.env.KUBECONFIG, fs.readFileSync(at("kubeconfig")));
};
const remove = () => (kubeconfig(), fs.rmSync(at("running")));
const names = ["kind", "minikube", ...running];
const commands = {
  "kind get clusters": () => console.log(names.join("\\n")),
  "kind create cluster": () => (running.includes(name) ? fail("it exists") : start()),
  "kind get kubeconfig": () => console.log(kubeconfig()),
  "kind delete cluster": remove,
  "minikube profile list": () => console.log(JSON.stringify({ invalid: [], valid: names.map((Name) => ({ Name })) })),
  "minikube start --profile": start,
  "minikube update-context --profile": () => fs.writeFileSync(process.env.KUBECONFIG, kubeconfig()),
  "minikube delete --profile": remove,
};
(commands[[tool, ...args.slice(0, 2)].join(" ")] ?? (() => fail("unknown command")))();
`;

/** `env` puts the one tool on the PATH. It has two other clusters, under the tools' default names. */
export function standIn(tool, parent, kubeconfig) {
  const dir = mkdtempSync(join(parent, tool));
  writeFileSync(join(dir, tool), `#!${process.execPath}${SCRIPT}`, { mode: 0o755 });
  writeFileSync(join(dir, "kubeconfig"), kubeconfig);
  return {
    env: { PATH: dir },
    /** The name of the cluster that was started and not deleted. */
    running: () => (existsSync(join(dir, "running")) ? readFileSync(join(dir, "running"), "utf8") : undefined),
    break: () => writeFileSync(join(dir, "broken"), ""),
  };
}
