/** The cloud's volumes behind the PersistentVolumes whose reclaim policy is `Retain`. */
import type { Listed } from "../../engine/discovery.js";
import { clauseOf, Failure, orElse } from "../../engine/errors.js";
import { except, groupBy } from "../../engine/lists.js";
import { categoryOf } from "../../engine/model.js";
import { firstOf } from "../../engine/report.js";
import type { FindRetained } from "../../engine/retain.js";
import type { KubeClient } from "../../kube/client.js";
import { type KubeObject, PERSISTENT_VOLUMES } from "../../kube/objects.js";

interface PersistentVolume extends KubeObject {
  spec?: Readonly<Record<string, unknown>> & { persistentVolumeReclaimPolicy?: string };
}

/** The fields of a spec that do not say where the data is. Each of the others is one driver's. */
const NOT_THE_SOURCE = ["accessModes", "capacity", "claimRef", "nodeAffinity", "storageClassName"];

function textsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(textsIn);
}

/**
 * Each driver has its own form, such as `aws://us-east-1a/vol-0a`, `fs-0b::fsap-0c` or `fs-0b.efs.us-east-1…`. So any
 * text of the source counts, and any part of one: a match too many only keeps more.
 */
function idsIn({ spec = {} }: PersistentVolume): string[] {
  const source = Object.entries(spec).flatMap(([field, value]) =>
    NOT_THE_SOURCE.includes(field) ? [] : textsIn(value),
  );
  return source.flatMap((text) => [text, text.toLowerCase(), ...text.split(/[/:#]/), ...text.split(/[/:#.]/)]);
}

const namesOf = (volumes: readonly PersistentVolume[]): string => firstOf(volumes, 3, ({ metadata }) => metadata.name);

export function retainedBy(client: KubeClient, deleteRetained: string): FindRetained {
  const refusal = (cause: string): Failure =>
    new Failure("Refused", `${cause}. Nothing was changed. ${deleteRetained} deletes retained volumes too.`);
  return async (found, unseen, warn) => {
    const all = await orElse(client.list<PersistentVolume>(PERSISTENT_VOLUMES), (error) => {
      throw refusal(`The cluster does not say which volumes it retains: ${clauseOf(error)}`);
    });
    const volumes = all.filter(({ spec }) => spec?.persistentVolumeReclaimPolicy === "Retain");
    const local = volumes.filter(({ spec }) => spec?.local ?? spec?.hostPath);
    if (local.length > 0)
      throw refusal(
        `PersistentVolume ${namesOf(local)} says Retain, but is on a machine's own disk, which cannot be kept`,
      );

    const naming = groupBy(volumes, idsIn);
    const volumesOf = ({ kind, resource }: Listed): readonly PersistentVolume[] =>
      categoryOf(kind) === "data" ? [resource.id, ...(resource.aliases ?? [])].flatMap(naming) : [];
    const unmatched = except(volumes, found.flatMap(volumesOf));
    if (unmatched.length > 0) {
      const subject = `PersistentVolume ${namesOf(unmatched)} says Retain`;
      if (unseen.length > 0) throw refusal(`${subject}, and may be of ${unseen.join(" or ")}, which was not listed`);
      warn(`${subject}, but names nothing of the cluster's. If the cluster itself serves that storage, its data goes.`);
    }
    return (listed) => {
      const [volume] = volumesOf(listed);
      return volume && `its PersistentVolume ${volume.metadata.name} says Retain`;
    };
  };
}
