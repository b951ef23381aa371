import { remember } from "../../../engine/lists.js";
import { RateLimit } from "../../../engine/rate-limit.js";
import { Turns } from "../../../engine/turns.js";

type Size = readonly [burst: number, perSecond: number];

/** EC2 has a bucket for each action. Its sizes and Route 53's are published; the others are cautious guesses. */
const SIZES: Readonly<Record<string, Size>> = {
  "ec2:TerminateInstances": [100, 5],
  "ec2:DeleteVolume": [100, 5],
  "ec2:DeleteSnapshot": [100, 5],
  "ec2:DeleteNetworkInterface": [100, 5],
  "ec2:DeregisterImage": [100, 5],
  "ec2:CreateTags": [100, 10],
  "ec2:DeleteTags": [100, 10],
  "ec2:DeleteNatGateway": [10, 1],
  "ec2:DeleteVpcEndpoints": [4, 0.3],
  route53: [5, 5],
  iam: [20, 15],
  elasticloadbalancing: [40, 10],
  autoscaling: [20, 10],
  tag: [10, 13],
};
const EC2_READ: Size = [100, 20];
const EC2_WRITE: Size = [50, 5];

const limits = new Map<string, RateLimit>();

/** The budget that all runs of this process share for an action. `scope` names the account and the region. */
export function limitFor(scope: string, action: string, write: boolean): RateLimit | undefined {
  const [service = ""] = action.split(":");
  const bucket = service === "ec2" ? action : service;
  const size = SIZES[bucket] ?? (service === "ec2" ? (write ? EC2_WRITE : EC2_READ) : undefined);
  if (!size) return undefined;
  // Requests arrive less evenly than they are sent, so stay under the limit: by what refills while a burst is on its way.
  const [burst, perSecond] = size;
  const spare = Math.min(burst / 5, perSecond / 2);
  return remember(limits, `${scope} ${bucket}`, () => new RateLimit(Math.floor(burst - spare), perSecond * 0.97));
}

/** A discovery makes five calls to Route 53, which is a second's budget. So three at once use it up. */
const DISCOVERIES = 3;

const turns = new Map<string, Turns>();

/** The turns that all runs of this process share. `scope` names the account, whose regions have one Route 53. */
export const discoveriesIn = (scope: string): Turns => remember(turns, scope, () => new Turns(DISCOVERIES));
