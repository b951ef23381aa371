import * as api from "@aws-sdk/client-iam";
import { isClass, unless } from "../../../engine/errors.js";
import type { Service } from "../client/service.js";
import { type AwsKind, hasAny, removeEach, tagged } from "../context.js";
import { type Identity, inUseByCaller, users } from "../listings/identities.js";

const inlinePolicies = (iam: Service, UserName: string): Promise<string[]> =>
  iam.all(api.ListUserPoliciesCommand, { UserName }, (page) => page.PolicyNames);
const accessKeys = (iam: Service, UserName: string): Promise<api.AccessKeyMetadata[]> =>
  iam.all(api.ListAccessKeysCommand, { UserName }, (page) => page.AccessKeyMetadata);

/** Those that the discovery has `seen`, if it shows them, and else those that IAM lists now. */
const removePolicies = (iam: Service, UserName: string, seen?: Identity["inline"]): Promise<void> =>
  removeEach(seen ?? inlinePolicies(iam, UserName), (PolicyName) =>
    iam.send(api.DeleteUserPolicyCommand, { UserName, PolicyName }),
  );

/** All that the cluster gives its users. */
function usualSteps(iam: Service, UserName: string, policies: Identity["inline"]): Promise<unknown>[] {
  return [
    removePolicies(iam, UserName, policies),
    removeEach(accessKeys(iam, UserName), ({ AccessKeyId }) =>
      iam.send(api.DeleteAccessKeyCommand, { UserName, AccessKeyId }),
    ),
  ];
}

const RARE_ACTIONS = [
  "iam:DeactivateMFADevice",
  "iam:DeleteLoginProfile",
  "iam:DeleteSSHPublicKey",
  "iam:DeleteServiceSpecificCredential",
  "iam:DeleteSigningCertificate",
  "iam:DetachUserPolicy",
  "iam:ListAttachedUserPolicies",
  "iam:ListGroupsForUser",
  "iam:ListMFADevices",
  "iam:ListSSHPublicKeys",
  "iam:ListServiceSpecificCredentials",
  "iam:ListSigningCertificates",
  "iam:RemoveUserFromGroup",
];

/** What people add by hand. */
function rareSteps(iam: Service, UserName: string): Promise<unknown>[] {
  return [
    removePolicies(iam, UserName),
    unless("gone", iam.send(api.DeleteLoginProfileCommand, { UserName })),
    removeEach(
      iam.all(api.ListAttachedUserPoliciesCommand, { UserName }, (page) => page.AttachedPolicies),
      ({ PolicyArn }) => iam.send(api.DetachUserPolicyCommand, { UserName, PolicyArn }),
    ),
    removeEach(
      iam.all(api.ListGroupsForUserCommand, { UserName }, (page) => page.Groups),
      ({ GroupName }) => iam.send(api.RemoveUserFromGroupCommand, { UserName, GroupName }),
    ),
    removeEach(
      iam.all(api.ListMFADevicesCommand, { UserName }, (page) => page.MFADevices),
      ({ SerialNumber }) => iam.send(api.DeactivateMFADeviceCommand, { UserName, SerialNumber }),
    ),
    removeEach(
      iam.all(api.ListSigningCertificatesCommand, { UserName }, (page) => page.Certificates),
      ({ CertificateId }) => iam.send(api.DeleteSigningCertificateCommand, { UserName, CertificateId }),
    ),
    removeEach(
      iam.all(api.ListSSHPublicKeysCommand, { UserName }, (page) => page.SSHPublicKeys),
      ({ SSHPublicKeyId }) => iam.send(api.DeleteSSHPublicKeyCommand, { UserName, SSHPublicKeyId }),
    ),
    removeEach(
      iam.all(api.ListServiceSpecificCredentialsCommand, { UserName }, (page) => page.ServiceSpecificCredentials),
      ({ ServiceSpecificCredentialId }) =>
        iam.send(api.DeleteServiceSpecificCredentialCommand, { UserName, ServiceSpecificCredentialId }),
    ),
  ];
}

export const userKind: AwsKind<Identity["inline"]> = {
  name: "iam:user",
  category: "identity",
  reach: "global",
  permissions: {
    list: ["iam:GetAccountAuthorizationDetails", "iam:GetUser", "iam:ListUsers"],
    delete: [
      "iam:DeleteAccessKey",
      "iam:DeleteUser",
      "iam:DeleteUserPolicy",
      "iam:ListAccessKeys",
      "iam:ListUserPolicies",
      ...RARE_ACTIONS,
    ],
    tag: ["iam:TagUser"],
    when: async ({ id }, _, { iam }) => ({
      ...Object.fromEntries(RARE_ACTIONS.map((action) => [action, undefined])),
      "iam:DeleteAccessKey": await hasAny(accessKeys(iam, id)),
      "iam:DeleteUserPolicy": await hasAny(inlinePolicies(iam, id)),
    }),
    arn: async ({ id }, aws) => (await users(aws)).find(({ name }) => name === id)?.Arn,
  },
  mayUse: ["iam:role"],
  list: async (aws) =>
    (await users(aws)).map(({ name, Tags, CreateDate, inline }) => ({
      ...tagged(aws, name, Tags),
      createdAt: CreateDate,
      obstacle: inUseByCaller(aws, "user", name),
      data: inline,
    })),
  addTag: ({ iam }, { id: UserName }, Key, Value) => iam.send(api.TagUserCommand, { UserName, Tags: [{ Key, Value }] }),
  async remove({ iam }, { id: UserName, data }) {
    const deleteUser = (): Promise<unknown> => iam.send(api.DeleteUserCommand, { UserName });
    await Promise.all(usualSteps(iam, UserName, data));
    try {
      await deleteUser();
    } catch (error) {
      if (!isClass(error, "inUse")) throw error;
      // A step that fails matters only if the user still cannot go.
      const failed = (await Promise.allSettled(rareSteps(iam, UserName))).find((step) => step.status === "rejected");
      await deleteUser().catch((again: unknown) => Promise.reject(failed?.reason ?? again));
    }
  },
};
