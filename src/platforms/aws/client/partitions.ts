/** What the names of a partition's regions start with. Empty for the commercial one. */
export function partitionOf(region: string): string {
  return /^(cn|us-gov|\w+-iso\w?|eusc)(?=-)/.exec(region)?.[0] ?? "";
}

const GLOBAL_REGIONS: Readonly<Record<string, string>> = {
  "": "us-east-1",
  cn: "cn-northwest-1",
  "us-gov": "us-gov-west-1",
  "us-iso": "us-iso-east-1",
  "us-isob": "us-isob-east-1",
  "us-isof": "us-isof-south-1",
  "eu-isoe": "eu-isoe-west-1",
  eusc: "eusc-de-east-1",
};

/** The region that a global service's requests are signed for, and whose tagging API lists its resources. */
export function globalRegionOf(region: string, service: "iam" | "route53"): string {
  const partition = partitionOf(region);
  return partition === "cn" && service === "iam" ? "cn-north-1" : (GLOBAL_REGIONS[partition] ?? region);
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
