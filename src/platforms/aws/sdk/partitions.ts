/** What the names of a partition's regions start with. Empty for the commercial one. */
export function partitionOf(region: string): string {
  return /^(cn|us-gov|\w+-iso\w?|eusc)(?=-)/.exec(region)?.[0] ?? "";
}

const GLOBAL_REGIONS: Readonly<Record<string, string>> = {
  "": "us-east-1",
  cn: "cn-northwest-1",
  "us-gov": "us-gov-west-1",
};

/** The region that serves IAM, Route 53 and their tags. */
export function globalRegionOf(region: string): string {
  return GLOBAL_REGIONS[partitionOf(region)] ?? region;
}

export interface Arn {
  readonly service: string;
  /** Empty for a global resource, and for a bucket. */
  readonly region: string;
  readonly resource: string;
}

export function parseArn(arn = ""): Arn {
  const [, , service = "", region = "", , ...resource] = arn.split(":");
  return { service, region, resource: resource.join(":") };
}

/** What follows the last slash: the ID in most ARNs, and the name without its path in IAM's. */
export function lastPart(arn = ""): string {
  return arn.slice(arn.lastIndexOf("/") + 1);
}
