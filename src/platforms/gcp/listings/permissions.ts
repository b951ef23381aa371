import { clauseOf, orElse } from "../../../engine/errors.js";
import { partition } from "../../../engine/lists.js";
import type { Intent, Permission, Permissions } from "../../../engine/model.js";
import { inParallel } from "../../../engine/parallel.js";
import { textsAt } from "../../shared/json.js";
import type { Context, Owned } from "../context.js";

const TO_UNPROTECT: Readonly<Record<string, string>> = {
  "gcp:instance": "compute.instances.setDeletionProtection",
  "gcp:filestore": "file.instances.update",
};

/** It asks each project, which does not know of a grant on a single resource. */
export async function checkPermissions({ api }: Context, intents: readonly Intent<Context>[]): Promise<Permissions> {
  const needs = intents.flatMap(({ kind, resource, survivors }) => {
    const { project, permissions } = resource.data as Owned;
    const more = survivors.length > 0 ? ["compute.instances.setDiskAutoDelete"] : [];
    const lift = resource.protection ? (TO_UNPROTECT[kind.name] ?? []) : [];
    return [permissions, more, lift].flat().map((action) => ({ project, action, kind: kind.name }));
  });
  const result: { lacking: Permission[]; unknown: Permission[] } = { lacking: [], unknown: [] };
  await inParallel(
    partition(needs, ({ project }) => project),
    async (some) => {
      const [{ project }] = some;
      const all = partition(some, ({ action }) => action).map((same) => ({
        action: same[0].action,
        kinds: [...new Set(same.map(({ kind }) => kind))],
      }));
      const body = { permissions: all.map(({ action }) => action) };
      const asked = api.send({
        id: "cloudresourcemanager.projects.testIamPermissions",
        method: "POST",
        reads: true,
        path: `projects/${project}:testIamPermissions`,
        body,
      });
      await orElse(
        asked.then((reply) => {
          const lacking = all.filter(({ action }) => !textsAt(reply, "permissions").includes(action));
          result.lacking.push(
            ...lacking.map((one) => ({ ...one, reason: `no role of the caller has it in the project ${project}` })),
          );
        }),
        (error) => result.unknown.push(...all.map((one) => ({ ...one, reason: clauseOf(error) }))),
      );
    },
  );
  return result;
}
