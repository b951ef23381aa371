/** The files of `scan --write-metadata`. */
import { access, constants, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Failure, messageOf } from "../engine/errors.js";
import type { FoundCluster, ScanReport } from "../operations/scan/report.js";
import { formatMetadata } from "../target/metadata.js";

type Written = FoundCluster & { readonly metadata?: string };

/** Refuses a directory that cannot be written before the scan begins. The function that it returns writes the files. */
export async function metadataWriter(dir: string): Promise<(report: ScanReport) => Promise<ScanReport>> {
  try {
    await mkdir(dir, { recursive: true });
    await access(dir, constants.W_OK);
  } catch (error) {
    throw new Failure("InvalidInput", `--write-metadata ${dir} cannot be written: ${messageOf(error)}.`);
  }
  return async (report) => {
    const clusters: Written[] = [];
    const warnings = [...report.warnings];
    let { outcome, message } = report;
    for (const cluster of report.clusters) {
      const { infraID, account, region, target, withheld } = cluster;
      const path = join(dir, infraID, "metadata.json");
      const again = clusters.at(-1)?.infraID === infraID && clusters.at(-1)?.account === account;
      let skipped = again ? "a file names one region, and more of it is in another" : withheld;
      // The ID comes from a tag, which may hold anything.
      if (!/^[^./\\][^/\\]*$/.test(infraID)) skipped ??= "that cannot be the name of a directory";
      try {
        if (target)
          skipped ??= await writeNew(path, formatMetadata(target, account ?? undefined), formatMetadata(target));
      } catch (error) {
        skipped = messageOf(error);
        if (outcome === "Completed") [outcome, message] = ["Incomplete", `${message} Not every file could be written.`];
      }
      if (skipped) warnings.push(`No file was written for ${infraID}${region ? ` in ${region}` : ""}: ${skipped}.`);
      clusters.push(skipped ? cluster : { ...cluster, metadata: path });
    }
    return { ...report, outcome, message, clusters, warnings };
  };
}

/**
 * A file that is there may be the installer's own, which knows more. Resolves to why nothing was written, if so.
 * `alike` is the same file as a version wrote it that named no account.
 */
async function writeNew(path: string, text: string, alike: string): Promise<string | undefined> {
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(path, text, { flag: "wx" });
    return undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return [text, alike].includes(await readFile(path, "utf8"))
      ? undefined
      : `${path} is there already, with other contents`;
  }
}
