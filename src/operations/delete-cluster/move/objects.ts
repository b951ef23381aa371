/** Carrying objects from one API server to another. */
import { createHash } from "node:crypto";
import { Failure, isClass } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Draft, KubeObject, ResourceType } from "../../../kube/objects.js";

export const CERT_MANAGER_GROUP = "cert-manager.io";

const POLL_MS = 500;

export interface Crd extends KubeObject {
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string };
    versions: { name: string; served: boolean; storage: boolean }[];
  };
  status?: { conditions?: { type: string; status: string }[] };
}

/** The run that a move is part of. */
export interface Steps {
  readonly runtime: Runtime;
  /** Says what the move is doing or waiting for. */
  announce(status: string): void;
}

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

export function refusal(cause: string, advice = ""): Failure {
  return new Failure("Refused", `${cause}. The Cluster was not changed. ${advice}`.trim());
}

export function atVersion(type: ResourceType, crd: Crd, version: string): ResourceType {
  return { ...type, apiVersion: `${crd.spec.group}/${version}` };
}

/** `object` without what its server assigned, and without its owners, whose UIDs mean nothing elsewhere. */
export function portable<T extends Draft>(object: T, added: Record<string, string> = {}): T {
  const { name, namespace, labels, annotations, finalizers } = object.metadata;
  return { ...object, metadata: { name, namespace, labels, annotations: { ...annotations, ...added }, finalizers } };
}

/** Asks until `pending` names nothing more to wait for. The run's deadline ends it. */
export async function waitFor(steps: Steps, pending: () => Promise<string | undefined>): Promise<void> {
  for (let polls = 1; ; polls++) {
    const status = await pending();
    if (status === undefined) return;
    steps.announce(status);
    await steps.runtime.sleep(Math.min(polls * 100, POLL_MS * 4));
  }
}

/** Repeats a write for as long as the webhook that must see it is still starting, or its type is not served yet. */
export async function whenAccepted<T>(steps: Steps, write: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isClass(error, "transient", "gone", "inUse")) throw error;
      steps.announce(`the external cluster does not accept a write yet: ${error.message}`);
      await steps.runtime.sleep(POLL_MS);
    }
  }
}
