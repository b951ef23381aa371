/** What follows from the kinds as a whole. */

import { isRead } from "../client/service.js";
import type { AwsKind } from "../context.js";
import { tagInEc2 } from "../listings/ec2-tags.js";
import * as exported from "./index.js";
import { otherThan } from "./others.js";

/** All that has an ID of EC2's takes a tag in the same way. */
const known = Object.values<AwsKind<unknown>>(exported).map((kind) =>
  kind.idPrefix ? { ...kind, addTag: tagInEc2 } : kind,
);

export const KINDS = [...known, otherThan(known)].sort((a, b) => Number(!a.slow) - Number(!b.slow));

export function kindsWithReach(...wanted: AwsKind["reach"][]): string[] {
  return KINDS.filter(({ reach }) => wanted.includes(reach)).map(({ name }) => name);
}

/**
 * The text of config/aws/policy.json. The regions are listed for a scan, and to notice a wrong one. The simulation
 * checks permissions, and the Price List gives costs.
 */
export function policyFile(): string {
  const needed = KINDS.flatMap(({ permissions }) =>
    [permissions?.list ?? [], permissions?.delete ?? [], permissions?.tag ?? []].flat(),
  );
  const actions = [
    ...new Set(["ec2:DescribeRegions", "iam:SimulatePrincipalPolicy", "pricing:GetProducts", ...needed]),
  ].sort();
  const Statement = [
    { Sid: "Discover", Effect: "Allow", Action: actions.filter(isRead), Resource: "*" },
    { Sid: "Delete", Effect: "Allow", Action: actions.filter((action) => !isRead(action)), Resource: "*" },
  ];
  return `${JSON.stringify({ Version: "2012-10-17", Statement }, null, 2)}\n`;
}
