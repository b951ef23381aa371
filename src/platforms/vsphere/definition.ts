import type { Fields, Members, PlatformDefinition } from "../shared/definition.js";
import type { VSphereTarget } from "../shared/targets.js";

/** What Hive leaves of a user and a password in its copy of the file. */
const REDACTED = "REDACTED";

const urlOf = (text: string): URL | null => URL.parse(text.includes("://") ? text : `https://${text}`);

/** The plain form of a host, a host with a port, or an https URL. */
export function hostOf(text: string): string | undefined {
  const url = urlOf(text.trim());
  return url?.protocol === "https:" && !text.includes("@") ? url.host : undefined;
}

/** Since there can be several vCenters, the installer writes a list. Before, the block itself was the one entry. */
function entriesIn(block: Members): Members[] {
  const list = block.objects("VCenters");
  return list.length > 0 ? list : [block];
}

export const vsphere: PlatformDefinition = {
  name: "vsphere",
  title: "vSphere",
  fields: {
    vCenters: {
      check: (is) =>
        is
          .texts(
            is.text
              .refine((text) => !text.includes("@"), "holds a user or a password, which would be shown; take it out")
              .refine((text) => hostOf(text), "is not a host name or an https URL")
              .overwrite((text) => hostOf(text) ?? text),
          )
          .transform((hosts) => [...new Set(hosts)].sort()),
      site: true,
      list: true,
      live: "Infrastructure.spec.platformSpec.vsphere.vcenters.server",
      flag: { usage: "--vcenter <host>", help: "a vCenter of the cluster", env: "GOVC_URL" },
      spec: { help: "The host of each vCenter. Optional with metadata.", formerly: "vCenter" },
    },
  } satisfies Fields<VSphereTarget>,
  metadata: {
    fieldsIn: (block) => ({ vCenters: entriesIn(block).map((entry) => entry.value("vCenter")) }),
    blockOf: ({ vCenters }: VSphereTarget) => ({ VCenters: vCenters.map((vCenter) => ({ vCenter })) }),
    secretIn(block) {
      const logins = entriesIn(block).map((entry) =>
        Object.fromEntries(["vCenter", "username", "password"].map((name) => [name, entry.value(name)])),
      );
      const given = logins.every(({ password }) => password && password !== REDACTED);
      return given ? { vCenters: JSON.stringify(logins) } : undefined;
    },
  },
  userTags: true,
  access: {
    credentials: "A Secret with username and password, or with a list of vCenters.",
    certificates: "A Secret whose keys hold the CA certificates to trust.",
    locksOut: true,
  },
  hive: true,
};
