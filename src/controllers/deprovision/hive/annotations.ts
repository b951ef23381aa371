/** Hive's spec has no room for our options, so they are `teardown.dev/<field>` annotations on the ClusterDeployment. */

import { GROUP } from "../../../api/definition.js";
import { type Options, optionsSchema, SPEC_OPTIONS, type SpecOption } from "../../../api/deprovision-spec.js";
import { parseDuration } from "../../../engine/duration.js";
import { Failure, messageOf } from "../../../engine/errors.js";
import { parseYaml } from "../../../input/yaml.js";

const OPTION_PREFIX = `${GROUP}/`;

/** As Go reads a boolean. */
export const isTrue = (text: string | undefined): boolean => /^(1|t|T|true|True|TRUE)$/.test(text ?? "");

function flag(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new Error("it must be true or false");
}

/** A JSON or YAML list, or plain items on lines of their own or between commas. */
function list(text: string, { commas }: SpecOption): unknown {
  if (/^(\[|- )/.test(text)) return parseYaml(text, "it", { text: true });
  return text
    .split(commas ? /\n/ : /[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

function duration(text: string): string {
  if (parseDuration(text) < 1000) throw new Error("it must be at least 1s");
  return `${Math.ceil(parseDuration(text) / 1000)}s`;
}

/** One of a few words may be written in any letter case. */
function word(text: string, { schema }: SpecOption): string {
  const capitalised = text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
  return schema.safeParse(text).success ? text : capitalised;
}

const READERS = { boolean: flag, list, duration, text: word };

/** Throws `Failure("InvalidInput")`, also for an unknown name: an option that was misspelt may have been a guard. */
export function optionsOf(annotations: Readonly<Record<string, string>> = {}): Options {
  const options: Record<string, unknown> = {};
  for (const [key, text] of Object.entries(annotations)) {
    if (!key.startsWith(OPTION_PREFIX)) continue;
    const written = key.slice(OPTION_PREFIX.length).replaceAll("-", "").toLowerCase();
    const [field = "", option] = Object.entries(SPEC_OPTIONS).find(([name]) => name.toLowerCase() === written) ?? [];
    try {
      if (!option) throw new Error(`it is not an option. The options are ${Object.keys(SPEC_OPTIONS).join(", ")}`);
      if (field in options) throw new Error("it is given twice");
      const { data, error } = option.schema.safeParse(READERS[option.type](text.trim(), option));
      if (error) throw new Error(error.issues[0]?.message);
      options[field] = data;
    } catch (error) {
      const cause = messageOf(error).split("\n")[0]?.replace(/[.:]$/, "");
      throw new Failure("InvalidInput", `The ClusterDeployment's annotation ${key} cannot be used: ${cause}.`);
    }
  }
  return optionsSchema.parse(options);
}
