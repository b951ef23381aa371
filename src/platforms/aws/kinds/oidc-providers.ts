import { unescape } from "node:querystring";
import {
  DeleteOpenIDConnectProviderCommand,
  GetOpenIDConnectProviderCommand,
  ListOpenIDConnectProvidersCommand,
} from "@aws-sdk/client-iam";
import { unless } from "../../../engine/errors.js";
import { parseArn } from "../sdk/partitions.js";
import { sharedListing } from "../sdk/shared-listing.js";
import { type AwsKind, gather, orNone, refs, tagged } from "../context.js";
import { roles } from "../identities.js";
import { orFromIndex } from "../tag-index.js";

const name = "iam:oidc-provider";

/** The issuer's address, without its scheme. */
const idOf = (arn: string): string => parseArn(arn).resource.replace("oidc-provider/", "");

const providers = sharedListing("global", async ({ iam }) => {
  const all = await iam.all(ListOpenIDConnectProvidersCommand, {}, (page) => page.OpenIDConnectProviderList);
  return gather(all, async ({ Arn = "" }) => {
    const reply = await unless("gone", iam.send(GetOpenIDConnectProviderCommand, { OpenIDConnectProviderArn: Arn }));
    return reply ? [{ id: idOf(Arn), Tags: reply.Tags, createdAt: reply.CreateDate }] : [];
  });
});

const found = orFromIndex<undefined>(
  name,
  {
    name,
    list: async (aws) =>
      (await providers(aws)).map(({ id, Tags, createdAt }) => ({ ...tagged(aws, id, Tags), createdAt })),
    remove: ({ iam, callerArn, id: account }, { id }) =>
      iam.send(DeleteOpenIDConnectProviderCommand, {
        OpenIDConnectProviderArn: `arn:${callerArn.split(":")[1]}:iam::${account}:oidc-provider/${id}`,
      }),
  },
  ({ arn }) => idOf(arn),
);

/** A role that trusts a provider uses it. */
export const oidcProviderKind: AwsKind = {
  ...found,
  async list(aws) {
    const [all, known] = await Promise.all([found.list(aws), orNone(roles(aws))]);
    return all.map((provider) => {
      if (!provider.claims.some(({ by }) => by === "us")) return provider;
      const trusting = known.filter(({ trust = "" }) => unescape(trust).includes(`:oidc-provider/${provider.id}"`));
      return { ...provider, usedBy: refs("iam:role", ...trusting.map((role) => role.name)) };
    });
  },
};
