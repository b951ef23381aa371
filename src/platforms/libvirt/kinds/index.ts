import type { Kind } from "../../../engine/model.js";
import type { Context } from "../context.js";
import { bootstrapDhcpHostKind, bootstrapDnsHostKind } from "./bootstrap-entries.js";
import { domainKind } from "./domains.js";
import { dhcpHostKind, dnsHostKind } from "./host-entries.js";
import { networkKind } from "./networks.js";
import { poolKind } from "./pools.js";
import { volumeKind } from "./volumes.js";

export const KINDS: Record<Context["scope"], readonly Kind<Context>[]> = {
  cluster: [domainKind, dnsHostKind, dhcpHostKind, networkKind, volumeKind, poolKind],
  bootstrap: [bootstrapDnsHostKind, domainKind, bootstrapDhcpHostKind, volumeKind],
};
