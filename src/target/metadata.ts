/** The installer's metadata.json, in every shape since 2018. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Node } from "jsonc-parser";
import { Failure } from "../engine/errors.js";
import { fieldOf, membersOf, parseJson, valueOf } from "../input/json.js";
import { definitionOf, PLATFORMS } from "../platforms/registry.js";
import type { Field, Members, PlatformDefinition } from "../platforms/shared/definition.js";
import { CLUSTER_NAMES } from "../platforms/shared/names.js";
import type { Target } from "../platforms/shared/targets.js";
import { contradictionIn } from "./agreement.js";
import { checkTarget } from "./check.js";

export const METADATA_LIMIT_BYTES = 2 ** 20;

/** teardown's own field. The installer ignores it. */
const ACCOUNT = "expectAccount";

/** Of a field that is used, as written. Patterns and cloud calls cost more than in proportion. */
const LONGEST_TEXT = 4096;
const LONGEST_LIST = 32_768;

/** The blocks that the installer writes beside those of `PLATFORMS`. One that gains a definition may stay here. */
const OTHER_PLATFORMS = "alibabacloud baremetal external ibmcloud kubevirt none nutanix ovirt powervc powervs".split(
  " ",
);

/** Supplies a field that old files lack. */
export type Fallback = (name: string, field: Field) => string | undefined;

/** Throws `Failure("InvalidInput")` with `source`, the field and the cause. It reads no file, and quotes no secret. */
export function parseMetadata(input: Uint8Array | string, source: string, fallback?: Fallback): Target {
  return reading(input, source, (root) => targetOf(root, fallback));
}

/** The account that a file of `scan`'s names. It is no part of the target, whose digest it would change. */
export function accountIn(input: Uint8Array | string, source: string): string | undefined {
  return reading(input, source, (root) => {
    const account = valueOf(usedField(root, ACCOUNT));
    if (account === undefined || (typeof account === "string" && account.trim())) return account?.trim();
    throw invalid(`${ACCOUNT} must be an account's ID, in quotes.`);
  });
}

/** The credentials that the installer has written in the file, on a platform where it does. */
export function secretIn(input: Uint8Array | string, source: string): Record<string, string> | undefined {
  return reading(input, source, (root) => {
    const [definition, block] = platformOf(root);
    return definition.metadata?.secretIn(asMembers(block));
  });
}

function reading<T>(input: Uint8Array | string, source: string, read: (root: Node) => T): T {
  try {
    const bytes = typeof input === "string" ? Buffer.from(input) : input;
    if (bytes.length > METADATA_LIMIT_BYTES) throw invalid("it is larger than 1 MiB, so it is not cluster metadata.");
    return read(parseJson(legacyHookDecode(bytes)));
  } catch (error) {
    throw error instanceof Failure ? invalid(`${source}: ${error.message}`) : error;
  }
}

/** The text of a metadata.json from which `parseMetadata` gives this target again. */
export function formatMetadata(target: Target, account?: string): string {
  const { platform, clusterName, clusterID, infraID, ...rest } = target;
  const { identifiers, ...site } = { identifiers: undefined, ...rest };
  const identifier = definitionOf(target).tags?.singleMap && identifiers?.length === 1 ? identifiers[0] : identifiers;
  const block = definitionOf(target).metadata?.blockOf(target) ?? { ...site, identifier };
  return `${JSON.stringify({ clusterName, clusterID, infraID, [ACCOUNT]: account, [platform]: block }, undefined, 2)}\n`;
}

const invalid = (message: string): Failure => new Failure("InvalidInput", message);

function usedField(object: Node, name: string): Node | undefined {
  const node = fieldOf(object, name);
  const limit = node?.type === "string" ? LONGEST_TEXT : LONGEST_LIST;
  if (node && node.length > limit) throw invalid(`${name} is longer than ${limit} characters.`);
  return node;
}

const pick = (object: Node, fields: readonly string[]): Record<string, unknown> =>
  Object.fromEntries(fields.map((field) => [field, valueOf(usedField(object, field))]));

function asMembers(object: Node): Members {
  return {
    value: (name) => valueOf(usedField(object, name)),
    objects(name) {
      const list = usedField(object, name);
      if (list && (list.type !== "array" || list.children?.some(({ type }) => type !== "object")))
        throw invalid(`${name} must be a list of objects.`);
      return list?.children?.map(asMembers) ?? [];
    },
  };
}

function targetOf(root: Node, fallback: Fallback | undefined): Target {
  if (root.type !== "object") throw invalid("it must hold one JSON object.");
  const [definition, block] = platformOf(root);
  const names = pick(root, CLUSTER_NAMES);
  const own = definition.metadata?.fieldsIn(asMembers(block));
  const read = (name: string, field: Field): unknown => {
    if (own) return own[name];
    if (name === "identifiers") return identifiersOf(definition, block, names);
    const { members, mayLack } = field.metadata ?? {};
    const node = usedField(block, name);
    if (members && node?.type === "object") return pick(node, members);
    if (members && node?.type === "array") {
      return node.children?.map((one) => (one.type === "object" ? pick(one, members) : valueOf(one)));
    }
    return mayLack ? valueOf(node) || fallback?.(name, field) : valueOf(node);
  };
  const fields = Object.entries(definition.fields).map(([name, field]) => [name, read(name, field)]);
  return checkTarget(
    { platform: definition.name, ...names, ...Object.fromEntries(fields) },
    (field) => (field in names ? field : `${definition.name}.${field === "identifiers" ? "identifier" : field}`),
    contradictionIn,
  );
}

function platformOf(root: Node): [PlatformDefinition, Node] {
  const known = PLATFORMS.map(({ name }) => name);
  const present = [...new Set([...known, ...OTHER_PLATFORMS])].filter((name) => fieldOf(root, name));
  const supported = `The supported platforms are ${known.join(", ")}.`;
  if (present.length > 1) throw invalid(`it names several platforms (${present.join(", ")}). Keep only the cluster's.`);
  if (present.length === 0) throw invalid(`it names no platform. ${supported}`);
  const definition = PLATFORMS.find(({ name }) => present.includes(name));
  if (!definition) throw invalid(`the platform ${present.join()} is not supported. ${supported}`);
  const block = fieldOf(root, definition.name);
  if (block?.type !== "object") throw invalid(`${definition.name} must be an object.`);
  return [definition, block];
}

/** One map or a list of maps, whose keys are data and keep their case. */
function identifiersOf(definition: PlatformDefinition, block: Node, names: Record<string, unknown>): unknown {
  const field = `${definition.name}.identifier`;
  const node = usedField(block, "identifier");
  if (!node) {
    const [infraID, clusterID] = [names.infraID, names.clusterID].map((id) =>
      typeof id === "string" ? id.trim() : "",
    );
    if (!infraID) throw invalid(`${field} is missing, and there is no infraID in its place.`);
    return definition.tags?.of({ infraID, clusterID });
  }
  return (node.type === "array" ? (node.children ?? []) : [node]).map((map) => {
    if (map.type !== "object") throw invalid(`${field} must be a map of tags, or a list of such maps.`);
    const pairs = membersOf(map).map(([key, value]) => [key, valueOf(value)] as const);
    const tags = Object.fromEntries(pairs);
    const repeated = pairs.find(([key, value]) => tags[key] !== value);
    if (repeated) throw invalid(`${field} gives ${repeated[0]} two values in one map.`);
    return tags;
  });
}

/** The account to expect, of what the option and the file say. Throws `Failure("Refused")` if they differ. */
export function agreedAccount(
  option: string,
  given: string | undefined,
  inFile: string | undefined,
): string | undefined {
  if (given === undefined || inFile === undefined || given === inFile) return given ?? inFile;
  throw new Failure("Refused", `${option} is ${given}, but the metadata is of account ${inFile}. Nothing was changed.`);
}
