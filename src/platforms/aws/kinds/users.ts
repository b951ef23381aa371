import * as api from "@aws-sdk/client-iam";
import { isClass, unless } from "../../../engine/errors.js";
import type { Service } from "../client/service.js";
import { type AwsKind, removeEach, tagged } from "../context.js";
import { inUseByCaller, users } from "../listings/identities.js";

/** All that the cluster gives its users. */
function usualSteps(iam: Service, UserName: string): Promise<unknown>[] {
  return [
    removeEach(
      iam.all(api.ListUserPoliciesCommand, { UserName }, (page) => page.PolicyNames),
      (PolicyName) => iam.send(api.DeleteUserPolicyCommand, { UserName, PolicyName }),
    ),
    removeEach(
      iam.all(api.ListAccessKeysCommand, { UserName }, (page) => page.AccessKeyMetadata),
      ({ AccessKeyId }) => iam.send(api.DeleteAccessKeyCommand, { UserName, AccessKeyId }),
    ),
  ];
}

/** What people add by hand. */
function rareSteps(iam: Service, UserName: string): Promise<unknown>[] {
  return [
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

export const userKind: AwsKind = {
  name: "iam:user",
  reach: "global",
  permissions: {
    list: ["iam:GetAccountAuthorizationDetails", "iam:GetUser", "iam:ListUsers"],
    delete: [
      "iam:DeactivateMFADevice",
      "iam:DeleteAccessKey",
      "iam:DeleteLoginProfile",
      "iam:DeleteSSHPublicKey",
      "iam:DeleteServiceSpecificCredential",
      "iam:DeleteSigningCertificate",
      "iam:DeleteUser",
      "iam:DeleteUserPolicy",
      "iam:DetachUserPolicy",
      "iam:ListAccessKeys",
      "iam:ListAttachedUserPolicies",
      "iam:ListGroupsForUser",
      "iam:ListMFADevices",
      "iam:ListSSHPublicKeys",
      "iam:ListServiceSpecificCredentials",
      "iam:ListSigningCertificates",
      "iam:ListUserPolicies",
      "iam:RemoveUserFromGroup",
    ],
  },
  mayUse: ["iam:role"],
  list: async (aws) =>
    (await users(aws)).map(({ name, Tags, CreateDate }) => ({
      ...tagged(aws, name, Tags),
      createdAt: CreateDate,
      obstacle: inUseByCaller(aws, "user", name),
    })),
  async remove({ iam }, { id: UserName }) {
    const deleteUser = (): Promise<unknown> => iam.send(api.DeleteUserCommand, { UserName });
    await Promise.all(usualSteps(iam, UserName));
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
