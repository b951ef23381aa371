import { DeleteOpenIDConnectProviderCommand } from "@aws-sdk/client-iam";
import { type Aws, type AwsKind, arnOf, orNone, pluck, refs, tagged } from "../context.js";
import { roles } from "../listings/identities.js";
import { issuerOf, providers, trustedBy } from "../listings/issuers.js";
import { orFromIndex } from "../listings/tag-index.js";

const name = "iam:oidc-provider";

/** The bucket that serves an issuer's keys, in either form of S3's addresses. */
function bucketOf(issuer: string): string | undefined {
  const [, inHost, inPath] = /^(?:(.+)\.)?s3(?:[.-][\w-]+)*\.amazonaws\.com(?:\.cn)?(?:\/([^/]+))?/.exec(issuer) ?? [];
  return inHost ?? inPath;
}

const providerArn = ({ id }: { readonly id: string }, aws: Aws): string =>
  arnOf(aws, "iam", `oidc-provider/${id}`, { region: "" });

const found = orFromIndex(
  {
    name,
    category: "identity",
    reach: "global",
    permissions: {
      list: ["iam:GetOpenIDConnectProvider", "iam:ListOpenIDConnectProviders"],
      delete: ["iam:DeleteOpenIDConnectProvider"],
      arn: providerArn,
    },
    list: async (aws) =>
      (await providers(aws)).map(({ name: id, Tags, createdAt }) => ({ ...tagged(aws, id, Tags), createdAt })),
    remove: (aws, provider) =>
      aws.iam.send(DeleteOpenIDConnectProviderCommand, { OpenIDConnectProviderArn: providerArn(provider, aws) }),
  },
  ({ arn }) => issuerOf(arn),
);

/** A role that trusts a provider uses it. The provider needs its bucket, whose name anybody could otherwise take. */
export const oidcProviderKind: AwsKind = {
  ...found,
  mayUse: ["s3:bucket", "iam:role"],
  async list(aws) {
    const [all, known] = await Promise.all([found.list(aws), orNone(roles(aws))]);
    return all.map((provider) => {
      const isOwn = provider.claims.some(({ by }) => by === "us");
      const trusting = isOwn
        ? known.filter((role) => trustedBy(aws, role).some((one) => one.kind === name && one.id === provider.id))
        : [];
      return {
        ...provider,
        usedBy: refs("iam:role", ...pluck(trusting, "name")),
        needs: refs("s3:bucket", bucketOf(provider.id)),
      };
    });
  },
};
