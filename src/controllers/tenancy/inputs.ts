/** The Secrets and the ConfigMap that a spec names. They are read one by one when needed, and never cached. */
import { platformOf, type Spec } from "../../api/deprovision-spec.js";
import { Failure } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { CONFIG_MAPS, type KubeObject, type ResourceType, SECRETS } from "../../kube/objects.js";

export const ROLES = ["credentials", "certificates", "metadata"] as const;
export type Role = (typeof ROLES)[number];

/** The content of each, by key. */
export type Inputs = Partial<Record<Role, Readonly<Record<string, Uint8Array>>>>;

/** An object of the request's namespace. */
export interface Named {
  readonly type: ResourceType;
  readonly name: string;
}

export interface Reference extends Named {
  readonly role: Role;
  /** Of metadata: the only key that is used. */
  readonly key?: string;
}

/** A Secret or a ConfigMap. */
export interface Holder extends KubeObject {
  type?: string;
  data?: Record<string, string>;
  binaryData?: Record<string, string>;
}

type Referring = Pick<Spec, "platform" | "metadataConfigMapRef" | "metadataJSONSecretRef">;

export function referencesOf(spec: Referring): Reference[] {
  const { metadataConfigMapRef, metadataJSONSecretRef } = spec;
  const { credentialsSecretRef, certificatesSecretRef } = platformOf(spec).block;
  const metadata = (type: ResourceType, ref: Spec["metadataConfigMapRef"]): Reference => ({
    role: "metadata",
    type,
    name: ref?.name ?? "",
    key: ref?.key || "metadata.json",
  });
  const references: Reference[] = [
    metadata(CONFIG_MAPS, metadataConfigMapRef),
    metadata(SECRETS, metadataJSONSecretRef),
    { role: "credentials", type: SECRETS, name: credentialsSecretRef?.name ?? "" },
    { role: "certificates", type: SECRETS, name: certificatesSecretRef?.name ?? "" },
  ];
  return references.filter(({ name }) => name !== "");
}

export const AWAITS_SECRET =
  "The credentials were rejected. Another try could lock the account, so there is none until their Secret changes.";

/** A text that changes whenever one of them is created, changed or deleted. */
export async function versionOfInputs(
  client: KubeClient,
  namespace: string | undefined,
  named: Named[],
): Promise<string> {
  const objects = await Promise.all(
    named.map(({ type, name }) => client.find(type, { namespace, name }, { metadataOnly: true })),
  );
  return objects.map((object) => object?.metadata.resourceVersion ?? "none").join();
}

export async function readInputs(client: KubeClient, namespace: string | undefined, spec: Referring): Promise<Inputs> {
  const inputs: Inputs = {};
  for (const { role, type, name } of referencesOf(spec)) {
    const object = await client.find<Holder>(type, { namespace, name });
    if (!object) {
      throw new Failure(
        role === "credentials" ? "AuthenticationFailed" : "InvalidInput",
        `The ${type.kind} ${name}, which should hold the ${role}, does not exist in the namespace ${namespace}. Create it.`,
      );
    }
    inputs[role] = Object.fromEntries([
      ...bytesOf(object.data, type === SECRETS ? "base64" : "utf8"),
      ...bytesOf(object.binaryData, "base64"),
    ]);
  }
  return inputs;
}

function bytesOf(data: Holder["data"], encoding: BufferEncoding): [string, Buffer][] {
  return Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value, encoding)]);
}
