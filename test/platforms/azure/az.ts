import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLIENT, SECRET, TENANT } from "../../support/azure/entra.js";

/** Microsoft's command, signed in to the stand-in. `az.env` has that login. */
export async function signIn(azure) {
  const AZURE_CONFIG_DIR = join(azure.dir, "az");
  mkdirSync(AZURE_CONFIG_DIR);
  writeFileSync(
    join(AZURE_CONFIG_DIR, "config"),
    "[core]\ncollect_telemetry = false\nsurvey_message = false\n[extension]\nuse_dynamic_install = no\n",
  );
  // Without this file, it asks which version is the newest.
  const versions = { "azure-cli": { local: "2.45.0" }, core: { local: "2.45.0" } };
  writeFileSync(join(AZURE_CONFIG_DIR, "versionCheck.json"), JSON.stringify({ versions }));
  const env = { ...azure.route, AZURE_CONFIG_DIR, HOME: azure.dir, PATH: "/usr/bin:/bin" };
  async function az(...args) {
    const { stdout } = await promisify(execFile)("az", [...args, "--output=json"], { env });
    return stdout && JSON.parse(stdout);
  }
  await az("login", "--service-principal", `--username=${CLIENT}`, `--password=${SECRET}`, `--tenant=${TENANT}`);
  return Object.assign(az, { env });
}
