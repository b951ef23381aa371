import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./command.js";

/** The folder that has helm and zsh. The first import on a machine installs them. */
export const TOOLS = execFileSync(join(ROOT, "test/rigs/tools.sh"), {
  stdio: ["ignore", "pipe", "inherit"],
  encoding: "utf8",
}).trim();
