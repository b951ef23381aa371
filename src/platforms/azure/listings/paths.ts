/** The parts of a resource's path. Every path here is in lower case. */

const PATH = /^\/subscriptions\/([^/]+)(?:\/resourcegroups\/([^/]+))?(?:\/providers\/([^/]+)\/(.+))?$/;

export interface Parts {
  readonly subscription: string;
  readonly group: string;
  /** "microsoft.compute/galleries/images" */
  readonly type: string;
  /** Its own, after those of its parents. */
  readonly names: readonly string[];
}

export function partsOf(path: string): Parts {
  const [, subscription = "", group = "", namespace = "", rest] = PATH.exec(path) ?? [];
  const segments = rest?.split("/") ?? [];
  const every = (parity: number): string[] => segments.filter((_, index) => index % 2 === parity);
  return { subscription, group, type: [namespace, ...every(0)].join("/"), names: every(1) };
}

/** `/subscriptions/ID/resourcegroups/NAME` */
export const groupPathOf = (path: string): string => path.split("/", 5).join("/");
/** The resource of which this is a part, such as the interface of an IP configuration. */
export const wholeOf = (path: string): string => path.split("/", 9).join("/");
export const parentOf = (path: string): string => path.replace(/(\/[^/]+){2}$/, "");
export const isWithin = (path: string, scope: string): boolean => `${path}/`.startsWith(`${scope}/`);
export const lastOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** `GROUP/NAME`, after the subscription if that is not `own`. */
export function shortID(own: string, path: string): string {
  const { subscription, group, names } = partsOf(path);
  return [subscription === own ? "" : subscription, group, ...names].filter(Boolean).join("/");
}
