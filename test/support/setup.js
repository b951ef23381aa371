import { execFileSync } from "node:child_process";

/** Tests run the built command, as users do, against servers that they start from PATH. */
export default function setup() {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
  const stdio = ["ignore", "pipe", "inherit"];
  process.env.PATH = execFileSync("test/rigs/servers.sh", { stdio, encoding: "utf8" }).trim();
}
