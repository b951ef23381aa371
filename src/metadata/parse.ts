/** The installer's metadata.json, in every shape since 2018. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Node } from "jsonc-parser";
import { Failure } from "../engine/errors.js";
import { contradictionIn } from "./agreement.js";
import { checkTarget } from "./check.js";
import { defaultIdentifiers } from "./identifiers.js";
import { fieldOf, membersOf, parseJson, valueOf } from "./json.js";
import type { Target } from "./target.js";

export const METADATA_LIMIT_BYTES = 2 ** 20;

/** Of a field that is used, as written. Patterns and cloud calls cost more than in proportion. */
const LONGEST_TEXT = 4096;
const LONGEST_LIST = 32_768;

const SUPPORTED = ["aws", "openstack", "libvirt"] as const;
const UNSUPPORTED =
  "alibabacloud azure baremetal external gcp ibmcloud kubevirt none nutanix ovirt powervc powervs vsphere".split(" ");
const NAMES = ["infraID", "clusterName", "clusterID"];

/** What to use where the file says nothing. OpenStack files from 2018 name no cloud. */
export interface MetadataFallback {
  readonly cloud?: string;
}

/** Throws `Failure("InvalidInput")` with `source`, the field and the cause. It reads no file, and quotes no secret. */
export function parseMetadata(input: Uint8Array | string, source: string, fallback: MetadataFallback = {}): Target {
  try {
    const bytes = typeof input === "string" ? Buffer.from(input) : input;
    if (bytes.length > METADATA_LIMIT_BYTES) throw invalid("it is larger than 1 MiB, so it is not cluster metadata.");
    return targetOf(parseJson(legacyHookDecode(bytes)), fallback);
  } catch (error) {
    throw error instanceof Failure ? invalid(`${source}: ${error.message}`) : error;
  }
}

/** The text of a metadata.json from which `parseMetadata` gives this target again. */
export function formatMetadata(target: Target): string {
  const { platform, clusterName, clusterID, infraID, ...rest } = target;
  const { identifiers, ...site } = { identifiers: undefined, ...rest };
  const identifier = platform === "openstack" && identifiers?.length === 1 ? identifiers[0] : identifiers;
  return `${JSON.stringify({ clusterName, clusterID, infraID, [platform]: { ...site, identifier } }, undefined, 2)}\n`;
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

function targetOf(root: Node, fallback: MetadataFallback): Target {
  if (root.type !== "object") throw invalid("it must hold one JSON object.");
  const [platform, block] = platformOf(root);
  const names = pick(root, NAMES);
  const fields = pick(block, ["region", "cloud", "uri", "clusterDomain", "hostedZoneRole"]);
  const endpoints = usedField(block, "serviceEndpoints");
  return checkTarget(
    {
      platform,
      ...names,
      ...fields,
      cloud: fields.cloud || fallback.cloud,
      identifiers: platform === "libvirt" ? undefined : identifiersOf(platform, block, names),
      serviceEndpoints:
        endpoints?.type === "array"
          ? endpoints.children?.map((one) => (one.type === "object" ? pick(one, ["name", "url"]) : valueOf(one)))
          : valueOf(endpoints),
    },
    (field) => (NAMES.includes(field) ? field : `${platform}.${field === "identifiers" ? "identifier" : field}`),
    contradictionIn,
  );
}

function platformOf(root: Node): [Target["platform"], Node] {
  const present = [...SUPPORTED, ...UNSUPPORTED].filter((name) => fieldOf(root, name));
  const supported = `The supported platforms are ${SUPPORTED.join(", ")}.`;
  if (present.length > 1) throw invalid(`it names several platforms (${present.join(", ")}). Keep only the cluster's.`);
  if (present.length === 0) throw invalid(`it names no platform. ${supported}`);
  const platform = SUPPORTED.find((name) => present.includes(name));
  if (!platform) throw invalid(`the platform ${present.join()} is not supported. ${supported}`);
  const block = fieldOf(root, platform);
  if (block?.type !== "object") throw invalid(`${platform} must be an object.`);
  return [platform, block];
}

/** One map or a list of maps, whose keys are data and keep their case. */
function identifiersOf(platform: "aws" | "openstack", block: Node, names: Record<string, unknown>): unknown[] {
  const node = usedField(block, "identifier");
  if (!node) {
    const [infraID, clusterID] = [names.infraID, names.clusterID].map((id) =>
      typeof id === "string" ? id.trim() : "",
    );
    if (!infraID) throw invalid(`${platform}.identifier is missing, and there is no infraID in its place.`);
    return defaultIdentifiers(platform, { infraID, clusterID });
  }
  return (node.type === "array" ? (node.children ?? []) : [node]).map((map) => {
    if (map.type !== "object") throw invalid(`${platform}.identifier must be a map of tags, or a list of such maps.`);
    const pairs = membersOf(map).map(([key, value]) => [key, valueOf(value)] as const);
    const tags = Object.fromEntries(pairs);
    const repeated = pairs.find(([key, value]) => tags[key] !== value);
    if (repeated) throw invalid(`${platform}.identifier gives ${repeated[0]} two values in one map.`);
    return tags;
  });
}
