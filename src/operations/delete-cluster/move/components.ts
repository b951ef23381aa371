/** The provider components, Cluster API's and its providers' controllers, as files give them. */
import { isDeepStrictEqual } from "node:util";
import type { V1PodSpec } from "@kubernetes/client-node";
import * as z from "zod";
import { Failure, messageOf } from "../../../engine/errors.js";
import { type Patience, readUpTo } from "../../../input/file.js";
import { parseYamlDocuments, YAML_LIMIT_BYTES } from "../../../input/yaml.js";
import { CRDS, DEPLOYMENTS, type Draft, groupOf, NAMESPACES, objectKey } from "../../../kube/objects.js";
import { isCore, PROVIDER_LABEL } from "../../../platforms/clusterapi/objects.js";

export interface Manifest extends Draft {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Draft["metadata"] & { name: string };
  readonly [field: string]: unknown;
}

interface PodTemplate {
  readonly metadata?: Draft["metadata"];
  readonly spec?: V1PodSpec;
}

type Named = Pick<Manifest, "apiVersion" | "kind" | "metadata">;

export const providerOf = ({ metadata }: Named): string | undefined => metadata.labels?.[PROVIDER_LABEL];
export const isCrd = ({ kind }: Named): boolean => kind === CRDS.kind;
export const isDeployment = ({ kind }: Named): boolean => kind === DEPLOYMENTS.kind;
/** "Deployment capi-system/capi-controller-manager" */
export const nameOf = ({ kind, metadata }: Named): string => `${kind} ${objectKey(metadata)}`;
export const keyOf = (manifest: Named): string => `${groupOf(manifest)} ${nameOf(manifest)}`;

export function podTemplateOf({ spec }: Manifest): PodTemplate | undefined {
  const { template } = (spec ?? {}) as { template?: PodTemplate };
  return Array.isArray(template?.spec?.containers) ? template : undefined;
}

/** Labels set its Pod Security level, and identities select it by them. Annotations are its own cluster's business. */
export function namespaceManifest(name: string, labels?: Record<string, string>): Manifest {
  return { apiVersion: NAMESPACES.apiVersion, kind: NAMESPACES.kind, metadata: { name, labels } };
}

const strings = z
  .record(z.string(), z.string())
  .nullish()
  .transform((record) => record ?? undefined);
const manifestSchema = z.looseObject({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: z.looseObject({
    name: z.string().min(1),
    namespace: z.string().optional(),
    labels: strings,
    annotations: strings,
  }),
});

/** Reads what `clusterctl generate provider` prints. Providers may share a namespace, which gets the labels of all. */
export async function readComponents(files: readonly string[], patience: Patience): Promise<Manifest[]> {
  const found = new Map<string, { manifest: Manifest; file: string }>();
  for (const file of files) {
    for (const manifest of await readFile(file, patience)) {
      const earlier = found.get(keyOf(manifest));
      if (!earlier) found.set(keyOf(manifest), { manifest, file });
      else if (manifest.kind === NAMESPACES.kind) {
        earlier.manifest.metadata.labels = { ...manifest.metadata.labels, ...earlier.manifest.metadata.labels };
      } else if (!isDeepStrictEqual(earlier.manifest, manifest)) {
        throw new Failure(
          "InvalidInput",
          `${file}: its ${nameOf(manifest)} differs from an earlier one in ${earlier.file}.`,
        );
      }
    }
  }
  return [...found.values()].map(({ manifest }) => manifest);
}

/** YAML documents, or lists of them. */
async function readFile(file: string, patience: Patience): Promise<Manifest[]> {
  const invalid = (cause: string): Failure => new Failure("InvalidInput", `${file}: ${cause}.`);
  const bytes = await readUpTo(YAML_LIMIT_BYTES, file, patience).catch((error: unknown) => {
    throw invalid(messageOf(error));
  });
  let documents: unknown[];
  try {
    documents = parseYamlDocuments(bytes, file);
  } catch (error) {
    if (!messageOf(error).includes("duplicated mapping key")) throw error;
    const advice = "If it joins two outputs, put a line of --- between them, or repeat --provider-components.";
    throw new Failure("InvalidInput", `${messageOf(error)} ${advice}`);
  }
  const list = z.object({ kind: z.string().endsWith("List"), items: z.array(z.unknown()) });
  const objects = documents.flatMap((document) => list.safeParse(document).data?.items ?? [document]);
  if (objects.length === 0) throw invalid("it holds no objects");
  return objects.map((object, index) => {
    const { data, error } = manifestSchema.safeParse(object);
    if (!data)
      throw invalid(
        `object ${index + 1} is not a Kubernetes object (${error.issues[0]?.path.join(".") || "its text"}: ${error.issues[0]?.message})`,
      );
    if (isCore(data, "Cluster", "Machine"))
      throw invalid(`it holds ${data.kind} ${data.metadata.name}, but is meant for the providers alone`);
    // A schema's descriptions and a script in a ConfigMap may quote variables.
    const literal = ["CustomResourceDefinition", "ConfigMap"].includes(data.kind);
    const [, variable] = (!literal && /\$\{([A-Z_][A-Z0-9_]*)[^}]*\}/.exec(JSON.stringify(data))) || [];
    if (variable)
      throw invalid(
        `${data.kind} ${data.metadata.name} still has the variable ${variable}; \`clusterctl generate provider\` fills those in`,
      );
    return data;
  });
}
