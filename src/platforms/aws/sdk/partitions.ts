/** The region that serves IAM, Route 53 and their tags, by the start of a region's name. */
const GLOBAL_REGIONS: readonly (readonly [RegExp, string | undefined])[] = [
  [/^cn-/, "cn-northwest-1"],
  [/^us-gov-/, "us-gov-west-1"],
  [/^(us-iso|eu-iso|eusc-)/, undefined],
  [/^/, "us-east-1"],
];

export function globalRegionOf(region: string): string {
  return GLOBAL_REGIONS.find(([pattern]) => pattern.test(region))?.[1] ?? region;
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
