import type { Tags } from "../../engine/model.js";

/** Backup tools copy a volume's tags to its snapshots, the owner tag among them, and add a mark of their own. */
const BACKUP_PREFIXES = ["velero.io/", "aws:backup:", "aws:dlm:"];

export function backupMark(tags: Tags = {}): string | undefined {
  const key = Object.keys(tags).find((candidate) => BACKUP_PREFIXES.some((prefix) => candidate.startsWith(prefix)));
  return key && `tag ${key}`;
}
