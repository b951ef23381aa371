import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../support/command.js";

export const PAGES = [...readdirSync(ROOT), ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);

export const read = (page) => readFileSync(join(ROOT, page), "utf8");

export const anchorsOf = (page) =>
  read(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

/** The fenced blocks in one language, each with its `place` as `page:line`. */
export function codeBlocks(language, pages = PAGES) {
  return pages.flatMap((page) =>
    [...read(page).matchAll(/^( *)```(\w*)\n(.*?)^\1```$/gms)]
      .filter((match) => match[2] === language)
      .map(({ 3: text, index, input }) => ({ place: `${page}:${input.slice(0, index).split("\n").length}`, text })),
  );
}
