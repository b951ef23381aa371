/** Whether a target's names and identifiers mean one cluster. Half-edited input would destroy another, or two. */
import { definitionOf } from "../platforms/registry.js";
import { CLUSTER_PREFIXES, identifiersOf, NAMING_KEY } from "../platforms/shared/identifiers.js";
import { RANDOM_END } from "../platforms/shared/names.js";
import type { Target } from "../platforms/shared/targets.js";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const INSTALLER_KEYS = ["openshiftClusterID", "tectonicClusterID"];

/** An ID in an identifier, and which of a cluster's IDs the installer writes there today. */
interface Mention {
  readonly id: string;
  readonly field: "infraID" | "clusterID";
}

const pairsOf = (target: Target): [key: string, value: string][] =>
  identifiersOf(target).flatMap(Object.entries<string>);

function mentionsIn(target: Target): Mention[] {
  return pairsOf(target).flatMap(([key, id]): Mention[] => {
    const prefix = (definitionOf(target).tags?.prefixes?.cluster ?? CLUSTER_PREFIXES).find((one) =>
      key.startsWith(one),
    );
    if (prefix) return [{ id: key.slice(prefix.length), field: "infraID" }];
    if (key === definitionOf(target).tags?.infraIDKey) return [{ id, field: "infraID" }];
    if (INSTALLER_KEYS.includes(key) && (id === target.clusterID || !RANDOM_END.test(id)))
      return [{ id, field: "clusterID" }];
    // Other software writes a name of its user's choice, which says nothing unless it has the form of an infraID.
    const named = INSTALLER_KEYS.includes(key) || (NAMING_KEY.test(key) && id !== target.clusterName);
    return named && RANDOM_END.test(id) ? [{ id, field: "infraID" }] : [];
  });
}

/** Whether the installer could make this infraID of this name. */
function isMadeFrom(infraID: string, clusterName: string | undefined): boolean {
  const stem = clusterName
    ?.replace(/[^A-Za-z0-9]+/g, "-")
    .slice(0, 21)
    .replace(/-$/, "");
  return infraID === clusterName || [stem, clusterName].includes(infraID.replace(RANDOM_END, ""));
}

/** The IDs in the identifiers, sorted by whose they are. A name that is not given is taken from the first of them. */
function sorted(target: Target): { own: Mention[]; others: Mention[]; infraID?: string; clusterID?: string } {
  const { clusterName } = target;
  // Before there was an infraID, its tag held the UUID.
  const mentions = mentionsIn(target).map(
    (one): Mention => (!target.infraID && UUID.test(one.id) ? { ...one, field: "clusterID" } : one),
  );
  const first = (test: (one: Mention) => boolean): string | undefined => mentions.find(test)?.id;
  const infraID = target.infraID ?? first(({ id }) => RANDOM_END.test(id)) ?? first(({ field }) => field === "infraID");
  const clusterID = target.clusterID ?? first(({ field }) => field === "clusterID");
  const isOwn = ({ id, field }: Mention): boolean => {
    if (id === infraID || (id === clusterName && infraID !== undefined && isMadeFrom(infraID, id))) return true;
    if (id === clusterID) return field === "clusterID" || !RANDOM_END.test(id);
    // Beside the cluster's own UUID, a value that is no UUID is no other cluster's.
    return field === "clusterID" && !UUID.test(id) && mentions.some((one) => one.id === clusterID);
  };
  return { own: mentions.filter(isOwn), others: mentions.filter((one) => !isOwn(one)), infraID, clusterID };
}

/** The first ID in the identifiers that is another cluster's, and the name that it contradicts. */
export function contradictionIn(target: Target): (Mention & { readonly ours?: string }) | undefined {
  const { others, ...names } = sorted(target);
  const [other] = others;
  return other && { ...other, ours: names[other.field] };
}

/** Like `contradictionIn`, where owner tags may have been added: those name other clusters on purpose. */
export function contradictionBesideOwnerTags(target: Target): ReturnType<typeof contradictionIn> {
  const { own, others } = sorted(target);
  const fields = new Set(own.map(({ id, field }) => (id === target.infraID ? "infraID" : field)));
  const other = others.find(({ field }) => !fields.has("infraID") && !fields.has(field) && target[field]);
  return other && { ...other, ours: target[other.field] };
}

/** Whether anything in `file`, which has no infraID, shows that it is of the cluster with these IDs. */
export function bearsOut(file: Target, infraID: string, clusterID: string | undefined): boolean {
  const tags = pairsOf(file);
  if (tags.some(([key, value]) => value === infraID || key.endsWith(`/${infraID}`))) return true;
  if (file.clusterName) return isMadeFrom(infraID, file.clusterName);
  return clusterID !== undefined && (clusterID === file.clusterID || tags.some(([, value]) => value === clusterID));
}
