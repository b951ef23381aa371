import type { Resource } from "../context.js";

/**
 * Backup tools copy a resource's tags, the owner tag among them, to its backups and to what they restore from those.
 * They add a mark of their own. Ark is Velero's earlier name.
 */
const BACKUP_PREFIXES = ["velero.io/", "ark.heptio.com/", "aws:backup:", "aws:dlm:", "dlm:managed"];

/** The resource, with the mark of a backup if its tags have one. */
export function asBackup<R extends Pick<Resource, "tags">>(resource: R): R & Pick<Resource, "backup"> {
  const key = Object.keys(resource.tags ?? {}).find((one) => BACKUP_PREFIXES.some((prefix) => one.startsWith(prefix)));
  return key ? { ...resource, backup: `tag ${key}` } : resource;
}
