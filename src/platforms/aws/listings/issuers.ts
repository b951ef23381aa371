/** The account's OIDC providers, and whom a role's trust policy lets in. */
import { unescape } from "node:querystring";
import { GetOpenIDConnectProviderCommand, ListOpenIDConnectProvidersCommand } from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import { lastPart, parseArn } from "../client/partitions.js";
import { sharedItems } from "../client/shared-listing.js";
import { type Aws, gather, perDiscovery, type Ref } from "../context.js";
import type { Identity } from "./identities.js";

/** The issuer's address, without its scheme. */
export const issuerOf = (arn: string): string => parseArn(arn).resource.replace("oidc-provider/", "");

const list = sharedItems("global", async ({ iam }) => {
  const all = await iam.all(ListOpenIDConnectProvidersCommand, {}, (page) => page.OpenIDConnectProviderList);
  return gather(all, async ({ Arn = "" }) => {
    const reply = await unless("gone", iam.send(GetOpenIDConnectProviderCommand, { OpenIDConnectProviderArn: Arn }));
    return reply ? [{ name: issuerOf(Arn), Tags: reply.Tags, createdAt: reply.CreateDate }] : [];
  });
});

export const providers = perDiscovery(list);

/** The providers, roles and users of this account that a role's trust policy names. */
export function trustedBy({ id: account }: Aws, { trust = "" }: Identity): Ref[] {
  const named = unescape(trust).matchAll(/"(arn:[\w-]+:iam::(\d+):(oidc-provider|role|user)\/[^"]+)"/g);
  return [...named]
    .filter(([, , owner]) => owner === account)
    .map(([, arn = "", , type]) => ({
      kind: `iam:${type}`,
      id: type === "oidc-provider" ? issuerOf(arn) : lastPart(arn),
    }));
}
