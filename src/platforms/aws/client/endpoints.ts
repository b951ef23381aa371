/** Which address serves a service in a region, where the SDK's own rules would choose a wrong one. */
import type { AwsTarget } from "../../shared/targets.js";

/** Where a run is about, and the endpoints that its target names. */
export type Home = Pick<AwsTarget, "region" | "serviceEndpoints">;

const REGIONAL_HOST = /\.([a-z]+(?:-[a-z]+){1,2}-\d+)\.(?:vpce\.)?(?:amazonaws|api|c2s|sc2s|csp|cloud)\./;

/** The region in one of AWS's own host names. Such a host rejects what is signed for another. */
const regionIn = (url: string): string | undefined => REGIONAL_HOST.exec(new URL(url).hostname)?.[1];

/**
 * The `serviceEndpoints` entry of a service with these names. Without `region` the service is global. Otherwise an
 * entry serves the region that its host names, or else the cluster's.
 */
export function entryFor(home: Home, names: readonly string[], region?: string): string | undefined {
  return home.serviceEndpoints?.find(
    ({ name, url }) => names.includes(name) && (!region || region === (regionIn(url) ?? home.region)),
  )?.url;
}

/** What the SDK's endpoint rules are asked. `Endpoint` comes from an entry, the environment or the config file. */
export interface Question {
  readonly Region?: string;
  readonly Endpoint?: string;
  readonly UseFIPS?: boolean;
  readonly UseDualStack?: boolean;
  readonly ForcePathStyle?: boolean;
}

/** `away`: a regional service is asked for in a region other than the cluster's. */
export function corrected(asked: Question, service: string, away: boolean): Question {
  const { Region, Endpoint, UseFIPS } = asked;
  // The rules refuse a custom endpoint along with either variant.
  if (Endpoint && !(away && (regionIn(Endpoint) ?? Region) !== Region)) {
    return { ...asked, UseFIPS: false, UseDualStack: false, ForcePathStyle: true };
  }
  // The rules make up a FIPS host for the tagging API, which has none in any partition.
  return { ...asked, Endpoint: undefined, UseFIPS: UseFIPS && service !== "tagging" };
}

/** Whether an error names a FIPS host of EC2 that the SDK has made up. There are real ones only in the US and Canada. */
export const namesMadeUpHost = (message: string): boolean => /\bec2-fips\.(?!(?:us|ca)-[a-z]+-\d+\.)/.test(message);
