import type { Field, Fields, PlatformDefinition } from "../shared/definition.js";
import type { GcpTarget } from "../shared/targets.js";

/** A sovereign cloud's, or an old organisation's, has a prefix with a colon. */
export const PROJECT_ID = /^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$/;

const project: Field<string | undefined>["check"] = (is) =>
  is.optional(is.text.toLowerCase().regex(PROJECT_ID, "is not the ID of a project. Its name or number will not do"));

export const gcp: PlatformDefinition = {
  name: "gcp",
  title: "GCP",
  fields: {
    projectID: {
      check: project,
      site: true,
      implied: true,
      live: "Infrastructure.status.platformStatus.gcp.projectID",
      flag: { usage: "--project <id>", help: "the project (default: that of the credentials)" },
      spec: { help: "The cluster's project. Default: the metadata's, or else that of the key." },
    },
    region: {
      check: (is) => is.optional(is.text.toLowerCase().regex(/^[a-z][a-z0-9-]{0,62}$/, "is not the name of a region")),
      live: "Infrastructure.status.platformStatus.gcp.region",
      flag: { usage: "--region <region>", help: "optional, since every region is searched" },
      spec: { help: "Optional. Every region is searched." },
    },
    networkProjectID: {
      check: project,
      flag: { usage: "--network-project <id>", help: "the host project of a shared VPC" },
      spec: { help: "The host project of a shared VPC." },
    },
    privateZoneProjectID: {
      check: project,
      flag: { usage: "--private-zone-project <id>", help: "the project of the private zone" },
      spec: { help: "The project of the private zone, if that is neither the cluster's nor the host project." },
    },
    privateZoneDomain: { check: (is) => is.optional(is.domain) },
    firewallRulesManagement: {
      check: (is) => is.optional(is.oneOf(["Managed", "Unmanaged"], "must be Managed or Unmanaged")),
    },
    endpoint: {
      check: (is) =>
        is.optional(
          is.object({
            // It lands in a host name.
            name: is.text.regex(/^[a-z][a-z0-9]{0,19}$/, "may hold only up to 20 small letters and digits"),
            clusterUseOnly: is.optional(is.flag),
          }),
        ),
      metadata: { members: ["name", "clusterUseOnly"] },
    },
    ccoctlName: {
      check: (is) => is.optional(is.text.regex(/^[a-z][a-z0-9-]{2,31}$/, "is not a name that ccoctl takes")),
      flag: { usage: "--ccoctl-name <name>", help: "also delete what ccoctl made with this --name" },
      spec: { help: "Also deletes what ccoctl made with this --name." },
    },
  } satisfies Fields<GcpTarget>,
  userTags: true,
  access: { credentials: "A Secret with osServiceAccount.json, the key of a service account." },
  hive: true,
};
