/** Whoever may create a resource gains only what the Secrets of its namespace allow. */
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import picomatch from "picomatch";
import type { PlatformSpec } from "../../api/deprovision-spec.js";
import { Failure } from "../../engine/errors.js";
import type { Access } from "../../platforms/shared/connection.js";
import type { Inputs } from "./inputs.js";

/** Whether an attempt may use the operator's own identity. It throws if the attempt then has none at all. */
export type AmbientRule = (attempt: { namespace: string; platform: string; inputs: Inputs; inJob: boolean }) => boolean;

export function ambientRule(globs: readonly string[]): AmbientRule {
  const matchers = globs.map((glob) => picomatch(glob, { nonegate: true }));
  return ({ namespace, platform, inputs, inJob }) => {
    const ambient = !inJob && matchers.some((matches) => matches(namespace));
    if (ambient || inputs.credentials) return ambient;
    const rule = inJob
      ? "A Job has no identity but the Secret's."
      : `The operator lends its own identity only to its --ambient-credentials-namespaces, and ${namespace} is not one.`;
    throw new Failure("Refused", `${rule} Name a Secret in spec.platform.${platform}.credentialsSecretRef.`);
  };
}

export function accessOf(block: PlatformSpec, { credentials, certificates }: Inputs, ambient: boolean): Access {
  const texts = (files: Inputs["credentials"]): Access["secret"] =>
    files && Object.fromEntries(Object.entries(files).map(([key, bytes]) => [key, legacyHookDecode(bytes)]));
  const assumeRole = credentials ? undefined : block.credentialsAssumeRole;
  return { secret: texts(credentials), certificates: texts(certificates), assumeRole, ambient };
}
