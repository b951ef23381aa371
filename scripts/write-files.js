import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** `files` are texts, by their paths under `folder`. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}
