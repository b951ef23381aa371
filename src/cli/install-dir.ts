/** The installer's directory: its log, and what it removes after a destroy, so that the directory can be used again. */
import { appendFileSync, existsSync, fstatSync, openSync } from "node:fs";
import { access, constants, lstat, readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../engine/errors.js";
import { printable } from "../engine/printable.js";
import { readUpTo } from "../input/file.js";
import { parseIfValid } from "../input/parse.js";
import { timestamp } from "../kube/objects.js";
import type { Target } from "../platforms/shared/targets.js";

const STATE = ".openshift_install_state.json";
const LOG = ".openshift_install.log";
const STATE_LIMIT_BYTES = 64 * 2 ** 20;
const STATE_TIMEOUT_MS = 30_000;
const CREDENTIALS = {
  auth: ["kubeconfig", "kubeadmin-password"],
  tls: ["journal-gatewayd.crt", "journal-gatewayd.key"],
};
const TERRAFORM = /\.(tfstate|tfvars\.json)$/;

const stateSchema = z.object({ "*installconfig.ClusterID": z.object({ InfraID: z.string().optional() }).optional() });

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

/** Adds a line to the installer's log, in its format, if the directory is the installer's. A log that fails is given up. */
export function installerLog(dir: string): ((level: string, message: string) => void) | undefined {
  const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;
  let file: number | undefined;
  try {
    if (!existsSync(join(dir, STATE))) return undefined;
    file = openSync(join(dir, LOG), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    if (!fstatSync(file).isFile()) return undefined;
  } catch {
    return undefined;
  }
  return (level, message) => {
    const line = `time="${timestamp()}" level=${level === "warn" ? "warning" : level} msg=${JSON.stringify(message)}`;
    try {
      if (file !== undefined) appendFileSync(file, `${printable(line)}\n`);
    } catch {
      file = undefined;
    }
  };
}

/** Does nothing in a directory that is read-only or not the installer's. Resolves to a warning, if there is one. */
export async function clearInstallDir(dir: string, { infraID }: Target): Promise<string | undefined> {
  if (!(await succeeds(access(join(dir, STATE)))) || !(await succeeds(access(dir, constants.W_OK)))) return undefined;
  try {
    const owner = ownerOf(await readUpTo(STATE_LIMIT_BYTES, join(dir, STATE), { timeoutMs: STATE_TIMEOUT_MS }));
    if (owner && owner !== infraID)
      return `The installer's files in ${dir} were left, since they are those of ${owner}.`;
    for (const [name, files] of Object.entries(CREDENTIALS)) {
      const folder = join(dir, name);
      // A link may lead to credentials that are not this cluster's.
      if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) continue;
      for (const file of files) await rm(join(folder, file), { force: true });
      if ((await readdir(folder)).length === 0) await rmdir(folder);
    }
    for (const entry of await readdir(dir, { withFileTypes: true })) {
      if (TERRAFORM.test(entry.name) && !entry.isDirectory()) await rm(join(dir, entry.name));
    }
    await rm(join(dir, ".clusterapi_output"), { recursive: true, force: true });
    for (const file of [STATE, "metadata.json"]) await rm(join(dir, file), { force: true });
    return undefined;
  } catch (error) {
    return `The cluster is gone, but the installer's files in ${dir} could not all be removed: ${messageOf(error)}.`;
  }
}

/** The state holds secrets, and a JSON error would quote them. */
function ownerOf(state: Buffer): string | undefined {
  if (state.length > STATE_LIMIT_BYTES) throw new Error(`${STATE} is larger than ${STATE_LIMIT_BYTES / 2 ** 20} MiB`);
  const parsed = parseIfValid(stateSchema, state.toString().trim() || "{}");
  if (!parsed) throw new Error(`${STATE} is damaged, so it does not say whose they are`);
  return parsed["*installconfig.ClusterID"]?.InfraID;
}
