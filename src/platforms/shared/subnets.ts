import { BlockList, isIPv6 } from "node:net";

const familyOf = (ip: string): "ipv4" | "ipv6" => (isIPv6(ip) ? "ipv6" : "ipv4");

/** Tells whether an address is in any of these subnets. */
export function within(subnets: readonly { readonly ip: string; readonly prefix: number }[]): (ip: string) => boolean {
  const list = new BlockList();
  for (const { ip, prefix } of subnets) list.addSubnet(ip, prefix, familyOf(ip));
  return (ip) => list.check(ip, familyOf(ip));
}
