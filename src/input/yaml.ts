/** The one reader of YAML. It answers or refuses quickly, and its errors never quote the text, which may hold secrets. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as yaml from "js-yaml";
import { Failure } from "../engine/errors.js";

export const YAML_LIMIT_BYTES = 32 * 2 ** 20;
const MOST_VALUES = 1_000_000;
const MOST_LINES = 2_000_000;
const DEEPEST = 100;
/** What aliases and merge keys may add to what is written. */
const ALIASED_VALUES = 100_000;
const ALIASED_CHARACTERS = 4 * 2 ** 20;

export interface YamlOptions {
  /** Every scalar but null stays text, since a password may look like a number. */
  readonly text?: boolean;
  /** A key may come twice, and its last value counts. */
  readonly repeats?: boolean;
}

const { types } = yaml as unknown as { types: Record<"null" | "merge", yaml.Type> };
/** A scalar with a standard tag that the schema lacks, such as `!!timestamp`, is its text. */
const explicit = [new yaml.Type("tag:yaml.org,2002:", { kind: "scalar", multi: true })];
const TEXT = yaml.FAILSAFE_SCHEMA.extend({ implicit: [types.null, types.merge], explicit });
const TYPED = yaml.CORE_SCHEMA.extend({ implicit: [types.merge], explicit });

const TOO_DEEP = `is nested more than ${DEEPEST} levels deep`;
const TOO_ALIASED = "has aliases that expand to too much";

/** The documents that are not empty. Throws `Failure("InvalidInput")`, with a sentence that begins with `source`. */
export function parseYamlDocuments(
  input: Uint8Array | string,
  source: string,
  { text, repeats }: YamlOptions = {},
): unknown[] {
  const refuse = (cause: string): never => {
    throw new Failure("InvalidInput", `${source} ${cause}.`);
  };
  if (Buffer.byteLength(input) > YAML_LIMIT_BYTES) refuse(`is larger than ${YAML_LIMIT_BYTES / 2 ** 20} MiB`);
  const decoded = typeof input === "string" ? input : legacyHookDecode(input);
  // The parser spends memory on each line, even an empty one.
  if (decoded.length > MOST_LINES && decoded.split(/\r\n?|\n/, MOST_LINES + 1).length > MOST_LINES) {
    refuse(`has more than ${MOST_LINES / 1e6} million lines`);
  }
  let written = 0;
  let line = 0;
  const options = {
    schema: text ? TEXT : TYPED,
    json: repeats,
    maxDepth: DEEPEST,
    maxTotalMergeKeys: ALIASED_VALUES,
    listener(event: yaml.EventType, state: yaml.State): void {
      if (event === "close") return;
      line = state.line;
      if (++written > MOST_VALUES) refuse(`has more than ${MOST_VALUES / 1e6} million values`);
    },
  };
  let documents: unknown[];
  try {
    documents = yaml.loadAll(decoded, undefined, options);
  } catch (error) {
    if (error instanceof yaml.YAMLException) refuse(causeOf(error, line));
    throw error;
  }
  // An alias is a reference, so it costs nothing until somebody walks it.
  let values = written + ALIASED_VALUES;
  let characters = decoded.length + ALIASED_CHARACTERS;
  const walk = (value: unknown, depth: number): void => {
    if (typeof value === "string") characters -= value.length;
    if (--values < 0 || characters < 0) refuse(TOO_ALIASED);
    if (typeof value !== "object" || value === null) return;
    if (depth > DEEPEST) refuse(TOO_DEEP);
    if (!Array.isArray(value)) for (const key of Object.keys(value)) characters -= key.length;
    for (const child of Object.values(value)) walk(child, depth + 1);
  };
  walk(documents, 0);
  return documents.filter((document) => document !== null && document !== undefined);
}

/** The only document, or undefined if there is none. Throws as `parseYamlDocuments` does. */
export function parseYaml(input: Uint8Array | string, source: string, options?: YamlOptions): unknown {
  const [document, ...more] = parseYamlDocuments(input, source, options);
  if (more.length > 0) throw new Failure("InvalidInput", `${source} holds several YAML documents, but must hold one.`);
  return document;
}

/** `begun` is the line of the last value. The parser has left that line when it finds a tag unknown. */
function causeOf({ reason, mark }: yaml.YAMLException, begun: number): string {
  if (reason.includes("maxDepth")) return TOO_DEEP;
  if (reason.includes("maxTotalMergeKeys")) return TOO_ALIASED;
  // The parser quotes aliases and tags, and a password that begins with * or ! is read as one.
  const cause = reason.replace(/( for "|: | "| !<).*/s, "");
  return `is not valid YAML at line ${(mark && cause !== "unknown tag" ? mark.line : begun) + 1} (${cause})`;
}
