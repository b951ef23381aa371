import type { Fields, PlatformDefinition } from "../shared/definition.js";
import type { LibvirtTarget } from "../shared/targets.js";

export const libvirt: PlatformDefinition = {
  name: "libvirt",
  title: "libvirt",
  fields: {
    uri: {
      check: (is) =>
        is.text
          .regex(/^[a-z][^\p{Cc}]*$/iu, "is not a libvirt URI, such as qemu:///system")
          // The URI is shown in reports, logs and statuses.
          .refine(
            (uri) => !/^[^/]*\/\/[^/?@]*:[^/?]*@/.test(uri),
            "holds a password, which would be shown in logs; take it out",
          ),
      site: true,
      route: true,
      flag: { usage: "--libvirt-uri <uri>", help: "the connection", env: "LIBVIRT_DEFAULT_URI" },
      spec: { help: "The connection URI. Optional with metadata.", max: 2048 },
    },
  } satisfies Fields<LibvirtTarget>,
  access: { credentials: "A Secret with the keys or certificates of the connection." },
  hive: false,
};
