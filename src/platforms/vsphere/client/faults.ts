/** What vCenter's faults mean. One comes with HTTP 500, in a task, or inside a reply that has succeeded. */
import { STATUS_CODES } from "node:http";
import { CloudError, clauseOf, type ErrorClass } from "../../../engine/errors.js";
import type { Reply } from "../../../net/request.js";
import { type Element, select, textAt } from "../../shared/xml.js";

const MESSAGE_LIMIT = 300;

const CLASSES: readonly [ErrorClass, RegExp][] = [
  ["gone", /^(ManagedObjectNotFound|NotFound|CnsVolumeNotFoundFault)$/],
  ["denied", /^(NoPermission|NotAuthenticated|SecurityError)$/],
  // These pass, but only a new look at the object says what to send then.
  ["inUse", /ResourceInUse$|^(InvalidPowerState|InvalidState|TaskInProgress|ConcurrentAccess|FileLocked)$/],
  ["inUse", /^(HostNotConnected|HostNotReachable|HostCommunication|MethodDisabled)$/],
];

/** Its `xsi:type`, whatever the prefixes are. */
export function typeOf({ attributes }: Element): string {
  const [, type = ""] = Object.entries(attributes).find(([name]) => name.endsWith(":type")) ?? [];
  return type.replace(/^.*:/, "");
}

export function faultError(action: string, fault: Element | undefined, message: string): CloudError {
  const code = (fault && (typeOf(fault) || fault.name.replace(/Fault$/, ""))) ?? "a fault";
  const cause = clauseOf((message || (fault && textAt(fault, "reason")) || "").trim().slice(0, MESSAGE_LIMIT));
  // CNS wraps most causes in one type.
  const wrapped = code === "CnsFault" && /in use|attached|snapshot/i.test(cause) ? "inUse" : "fatal";
  const [errorClass = wrapped] = CLASSES.find(([, codes]) => codes.test(code)) ?? [];
  const privilege = code === "NoPermission" && fault && textAt(fault, "privilegeId");
  const cure = privilege ? `; grant the privilege ${privilege}` : "";
  return new CloudError(errorClass, `${action} failed with ${code}${cause && `: ${cause}`}${cure}`, code);
}

/** Throws the first `LocalizedMethodFault` at this path, if there is one. */
export function throwFaultAt(action: string, from: Element, path: string): void {
  const [found] = select(from, path);
  if (found) throw faultError(action, select(found, "fault")[0], textAt(found, "localizedMessage"));
}

/** For a reply that is not of the API. A proxy's 404 does not say that anything is gone. */
export function strangeReply({ action, status }: Reply): CloudError {
  const passing = status === 408 || (status >= 500 && status !== 501) ? "transient" : "fatal";
  const answer = `${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return new CloudError(
    status === 429 ? "throttled" : passing,
    `${action} answered ${answer}, with a reply that is not of vCenter's API`,
  );
}
