/** What follows from the kinds as a whole. */
import { isRead } from "../client/service.js";
import type { AwsKind } from "../context.js";
import * as exported from "./index.js";
import { otherThan } from "./others.js";

const known: AwsKind<unknown>[] = Object.values(exported);

export const KINDS = [...known, otherThan(known)].sort((a, b) => Number(!a.slow) - Number(!b.slow));

export function kindsWithReach(...wanted: AwsKind["reach"][]): string[] {
  return KINDS.filter(({ reach }) => wanted.includes(reach)).map(({ name }) => name);
}

/**
 * The text of config/aws/policy.json. The regions are listed for a scan, and to notice a wrong one. The simulation
 * checks permissions.
 */
export function policyFile(): string {
  const needed = KINDS.flatMap(({ permissions }) => [permissions?.list ?? [], permissions?.delete ?? []].flat());
  const actions = [...new Set(["ec2:DescribeRegions", "iam:SimulatePrincipalPolicy", ...needed])].sort();
  const Statement = [
    { Sid: "Discover", Effect: "Allow", Action: actions.filter(isRead), Resource: "*" },
    { Sid: "Delete", Effect: "Allow", Action: actions.filter((action) => !isRead(action)), Resource: "*" },
  ];
  return `${JSON.stringify({ Version: "2012-10-17", Statement }, null, 2)}\n`;
}
