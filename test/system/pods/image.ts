/** The product's image, as the last stage of the Dockerfile describes it, on a base with no virsh or ssh. */
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../support/command.js";

const dockerfile = readFileSync(join(ROOT, "Dockerfile"), "utf8");

export const NODE_MAJOR = /^ARG BASE=\S*node:(\d+)/m.exec(dockerfile)[1];

/** Lays the stage's files out under `root`, and returns the image's configuration. */
export function layOut(root) {
  const config = { Env: [] };
  const at = (path) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    return join(root, path);
  };
  const commands = {
    "apt-get": () => {},
    rm: () => {},
    ln: (words) => symlinkSync(words.at(-2), at(words.at(-1))),
    useradd(words) {
      const [uid, home, shell] = ["--uid", "--home-dir", "--shell"].map((flag) => words[words.indexOf(flag) + 1]);
      writeFileSync(at("/etc/passwd"), `${words.at(-1)}:x:${uid}:${uid}::${home}:${shell}\n`);
    },
  };
  const instructions = {
    LABEL: () => {},
    RUN: (words) => {
      for (const command of words.join(" ").split(" && ")) follow(commands, command);
    },
    COPY(words) {
      const target = words.at(-1);
      // The build stage works in /src, and leaves there what the tests' own build has left in the checkout.
      for (const source of words.slice(0, -1).filter((word) => !word.startsWith("--"))) {
        const to = at(target.endsWith("/") ? target + source : target);
        cpSync(join(ROOT, source.replace(/^\/src\//, "")), to, { recursive: true });
      }
    },
    ENV: (words) => config.Env.push(...words),
    USER: ([user]) => (config.User = user),
    ENTRYPOINT: (words) => (config.Entrypoint = JSON.parse(words.join(" "))),
    CMD: (words) => (config.Cmd = JSON.parse(words.join(" "))),
  };
  const stage = dockerfile
    .split(/^FROM .*$/m)
    .at(-1)
    .replaceAll("\\\n", " ");
  for (const line of stage.split("\n")) if (/^[^#]/.test(line)) follow(instructions, line);
  return config;
}

function follow(known, line) {
  const [name, ...words] = line.trim().split(/\s+/);
  if (!known[name]) throw new Error(`The Pod suite's image cannot follow the Dockerfile in this: ${line}`);
  known[name](words);
}
