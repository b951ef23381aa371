/** What the custom resources have in common, and how a zod schema becomes a CustomResourceDefinition. */
import * as z from "zod";

export const GROUP = "teardown.dev";
export const VERSION = "v1alpha1";

export interface Rule {
  readonly rule: string;
  readonly message: string;
}

/** Metadata that makes the API server enforce CEL rules. Zod itself does not evaluate them. */
export function cel(...rules: Rule[]): { "x-kubernetes-validations": Rule[] } {
  return { "x-kubernetes-validations": rules };
}

export const conditionsSchema = z
  .array(
    z.object({
      type: z.string(),
      status: z.enum(["True", "False", "Unknown"]),
      reason: z.string(),
      message: z.string(),
      lastTransitionTime: z.string().meta({ format: "date-time" }),
      observedGeneration: z.int().optional(),
    }),
  )
  .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });

export const observedGenerationSchema = z
  .int()
  .default(-1)
  .describe("The generation that this status describes. It is -1 until the operator has seen the resource.");

export interface Column {
  readonly name: string;
  readonly type: "string" | "integer" | "boolean" | "date";
  readonly jsonPath: string;
  /** 1 shows it only with `-o wide`. */
  readonly priority?: 1;
}

export interface Definition {
  readonly kind: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  readonly scope: "Namespaced" | "Cluster";
  /** An object with `spec` and `status`. */
  readonly schema: z.ZodType;
  readonly columns: readonly Column[];
}

export function toCrd({ kind, plural, shortNames, scope, schema, columns }: Definition): object {
  const generated = z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    override({ jsonSchema }) {
      // The range of a safe integer says nothing to a user.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  const envelope = { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: `${plural}.${GROUP}`,
      // Pruning a CRD deletes every resource of its kind. Helm reads its policy from the live object, whoever applied that.
      annotations: {
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
        "helm.sh/resource-policy": "keep",
      },
    },
    spec: {
      group: GROUP,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope,
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            ...columns,
            { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
          ],
          schema: { openAPIV3Schema: { ...generated, properties: { ...envelope, ...generated.properties } } },
        },
      ],
    },
  };
}
