/** Names as Route 53 lists them: in lower case, with a final dot, and `*` written `\052`. */

/** In lower case, with no escapes and no final dot. */
export function plain(name = ""): string {
  const unescaped = name.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return unescaped.toLowerCase().replace(/\.$/, "");
}

/** Whether `name` is `domain` or lies below it, by whole labels. */
export function isWithin(name: string, domain: string): boolean {
  return name === domain || name.endsWith(`.${domain}`);
}

const sortKey = (name: string): string => `${name.split(".").reverse().join(".")}.`;

/** Whether a listing that has reached `name` has passed all that is within `domain`. */
export function isPast(name: string, domain: string): boolean {
  return !isWithin(name, domain) && sortKey(name) > sortKey(domain);
}

/** The domain of the cluster for which this name would be generated: `api.D`, `api-int.D` or `*.apps.D`. */
export function clusterDomainOf(name: string): string | undefined {
  return /^(?:api|api-int|\*\.apps)\.(.+)$/.exec(name)?.[1];
}
