/** Whose each service account is. They take no labels, and their IDs hold only the start of an infraID. */
import { RANDOM_END } from "../../shared/names.js";

export interface Account {
  readonly email: string;
  readonly displayName: string;
  readonly description: string;
}

const idOf = (email: string): string => email.replace(/@.*/, "");

/** The cluster whose masters or workers have it. */
export function clusterOfNodeAccount({ email, displayName }: Account): string | undefined {
  const [, cluster, initial] = /^(.+)-(?:(m)aster|w(?:orker))-node$/.exec(displayName) ?? [];
  return cluster && idOf(email) === `${cluster}-${initial ?? "w"}` ? cluster : undefined;
}

/** The name of its request, cut to 11 characters, if its ID has the form that the credentials operator gives for `owner`. */
function requestIn(email: string, owner: string): string | undefined {
  const [id, start] = [idOf(email), `${owner.slice(0, 12)}-`];
  return id.startsWith(start) ? /^(.{1,11})-[a-z0-9]{5}$/.exec(id.slice(start.length))?.[1] : undefined;
}

/** The whole of `owner` begins its display name, and the same request follows it there as in the ID. So a longer infraID does not fit. */
export function isMintedFor({ email, displayName }: Account, owner: string): boolean {
  const [request, rest] = [requestIn(email, owner), displayName.slice(owner.length + 1)];
  return (
    request !== undefined &&
    displayName.startsWith(`${owner}-`) &&
    (rest.startsWith(request) || (rest !== "" && request.startsWith(rest)))
  );
}

export const isOfCcoctl = (account: Account, name: string): boolean =>
  account.description.startsWith("Created By OpenShift ccoctl") &&
  isMintedFor(account, name) &&
  /^(openshift|cloud)-/.test(account.displayName.slice(name.length + 1));

/** Of an account that has gone, only the email is left. */
export function fitOfEmail(email: string, cluster: string): "exact" | "possible" | undefined {
  if ([`${cluster}-m`, `${cluster}-w`].includes(idOf(email))) return "exact";
  if (!/^(openshift-|cloud-cred)/.test(requestIn(email, cluster) ?? "")) return undefined;
  return cluster.length < 12 && RANDOM_END.test(cluster) ? "exact" : "possible";
}
