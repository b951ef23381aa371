/** The names and marks of the objects that are made for a request. */
import { createHash } from "node:crypto";
import { GROUP } from "../../api/definition.js";
import type { KubeObject, OwnerReference } from "../../kube/objects.js";

/** A label, with the UID of the request that an object was made for. */
export const REQUEST_UID = `${GROUP}/request-uid`;

/** The start of a name that is this request's alone. `length` bounds what it takes of the request's own. */
export function derivedName({ metadata: { name, uid } }: KubeObject, length: number, infix = ""): string {
  const stem = name.slice(0, length).replaceAll(".", "-").replace(/-+$/, "");
  return `${stem}${infix}-${createHash("sha256").update(uid).digest("hex").slice(0, 8)}`;
}

export function ownerReferenceTo({ apiVersion, kind, metadata: { name, uid } }: KubeObject): OwnerReference {
  return { apiVersion, kind, name, uid, controller: true };
}
