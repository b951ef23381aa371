import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { policyFile } from "../../../src/platforms/aws/kinds/all.js";
import { ROOT } from "../../support/command.js";
import { shippedPolicy } from "./policies.js";

const SOURCE = join(ROOT, "src/platforms/aws");

const PREFIXES = {
  "auto-scaling": "autoscaling",
  efs: "elasticfilesystem",
  "elastic-load-balancing": "elasticloadbalancing",
  "elastic-load-balancing-v2": "elasticloadbalancing",
  "resource-groups-tagging-api": "tag",
  "route-53": "route53",
};

/** The calls whose permissions are not named after them, by AWS's service authorization reference. */
const PERMISSIONS = {
  "s3:ListBuckets": ["s3:ListAllMyBuckets"],
  "s3:ListObjectVersions": ["s3:ListBucketVersions"],
  "s3:ListMultipartUploads": ["s3:ListBucketMultipartUploads"],
  "s3:DeleteObjects": ["s3:DeleteObject", "s3:DeleteObjectVersion"],
  // The tagging API also needs each service's own right to untag.
  "tag:UntagResources": [
    "tag:UntagResources",
    "elasticfilesystem:DeleteTags",
    "elasticfilesystem:UntagResource",
    "elasticloadbalancing:RemoveTags",
    "iam:UntagOpenIDConnectProvider",
    "iam:UntagPolicy",
    "s3:PutBucketTagging",
  ],
  // Anybody may ask who they are, and the roles to assume are the user's to name.
  "sts:GetCallerIdentity": [],
  "sts:AssumeRole": [],
};

/** Every command that a file takes from an SDK client, by name or through a namespace. */
function callsIn(text) {
  return [...text.matchAll(/import (?:\* as (\w+)|(\{[^}]*\})) from "@aws-sdk\/client-([\w-]+)"/g)].flatMap(
    ([, namespace, names, client]) => {
      const found = namespace
        ? text.matchAll(new RegExp(`\\b${namespace}\\.(\\w+)Command\\b`, "g"))
        : names.matchAll(/(?<!as )\b(\w+)Command\b/g);
      return [...found].map(([, name]) => `${PREFIXES[client] ?? client}:${name}`);
    },
  );
}

test("the shipped policy allows every call in the source, and nothing more", () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const calls = files.flatMap((file) => callsIn(readFileSync(join(SOURCE, file), "utf8")));
  expect(new Set(shippedPolicy())).toEqual(new Set(calls.flatMap((call) => PERMISSIONS[call] ?? call)));
});

test("it is what `make generate` writes from the kinds", () => {
  expect(readFileSync(join(ROOT, "config/aws/policy.json"), "utf8")).toBe(policyFile());
});

test("its Discover statement allows all the reads and no write", () => {
  expect(shippedPolicy("Discover")).toEqual(
    shippedPolicy().filter((action) => /:(Describe|List|Get|Simulate)/.test(action)),
  );
});

test("it fits into a managed policy", () => {
  expect(readFileSync(join(ROOT, "config/aws/policy.json"), "utf8").replaceAll(/\s/g, "").length).toBeLessThanOrEqual(
    6144,
  );
});
