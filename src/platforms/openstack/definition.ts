import type { Fields, PlatformDefinition } from "../shared/definition.js";
import type { OpenStackTarget } from "../shared/targets.js";

export const openstack: PlatformDefinition = {
  name: "openstack",
  title: "OpenStack",
  fields: {
    cloud: {
      check: (is) => is.text.min(1, "is empty"),
      site: true,
      route: true,
      metadata: { mayLack: true },
      flag: { usage: "--cloud <name>", help: "the entry in clouds.yaml", env: "OS_CLOUD" },
      spec: { help: "The entry in clouds.yaml. Optional with metadata." },
    },
    identifiers: { check: (is) => is.identifiers },
  } satisfies Fields<OpenStackTarget>,
  tags: {
    of: ({ infraID }) => (infraID ? [{ openshiftClusterID: infraID }] : []),
    infraIDKey: "openshiftClusterID",
    singleMap: true,
  },
  access: {
    credentials: "A Secret with clouds.yaml, and optionally secure.yaml.",
    certificates: "A Secret whose keys hold the CA certificates to trust.",
  },
  hive: true,
};
