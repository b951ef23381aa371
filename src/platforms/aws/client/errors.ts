import { CloudError, clauseOf, type ErrorClass, Failure } from "../../../engine/errors.js";

/** The first that matches an error's code decides. */
const CLASSES: readonly (readonly [ErrorClass, RegExp])[] = [
  [
    "badCredentials",
    /^(AuthFailure|InvalidClientTokenId|InvalidAccessKeyId|UnrecognizedClient|SignatureDoesNotMatch|InvalidSignature|IncompleteSignature|ExpiredToken|InvalidToken|RequestExpired|RequestTimeTooSkewed|InvalidIdentityToken|MissingAuthenticationToken)/,
  ],
  ["throttled", /Throttl|RequestLimitExceeded|TooManyRequests|SlowDown|PriorRequestNotComplete/],
  ["denied", /AccessDenied|UnauthorizedOperation|NotAuthorized|OptInRequired|AllAccessDisabled/],
  ["gone", /.NotFound|^NoSuch|\.Unknown$|^Gateway\.NotAttached$|^InvalidAMIID\.Unavailable$/],
  [
    "inUse",
    /InUse|DependencyViolation|DeleteConflict|NotEmpty|Incorrect\w*State|ExistingVpcEndpointConnections|ScalingActivityInProgress/,
  ],
  [
    "transient",
    /^(Internal|ServiceUnavailable|Unavailable|ServiceFailure|RequestTimeout|ConcurrentModification|ResourceContention|OperationAborted|EntityTemporarilyUnmodifiable|IDPCommunicationError)/,
  ],
];

/** The denials that no grant would cure, by their code and text. */
const REFUSALS: readonly (readonly [RegExp, cause: string])[] = [
  [
    /object lock/i,
    "a legal hold or retention period (Object Lock) protects it; lift the hold, or wait until the period ends",
  ],
  [/mfa authentication/i, "the bucket has MFA delete, which only the account's root user can turn off"],
  [/can only be managed/i, "another AWS service manages it; delete it there"],
];

const POLICY =
  "(?:service control|resource control|resource-based|identity-based|VPC endpoint|session|role trust) policy|permissions boundary";
const EXPLICIT = new RegExp(`with an explicit deny(?: in (an? (?:${POLICY})))?`);
const IMPLICIT = new RegExp(`because no (${POLICY}) allows`);

/** What to do about a denial. Of AWS's text, which may hold an encoded blob, only known phrases are repeated. */
function cureFor(action: string, code: string, message: string): string {
  if (code === "OptInRequired") return `the account has not enabled the service or the region for ${action}`;
  if (code === "AllAccessDisabled") return `AWS has disabled all access, so ${action} needs AWS Support`;
  // A call may need more than the permission of its own name.
  const named = /not authorized to perform:? ([\w-]+:\w+)/.exec(message)?.[1];
  const needed = named && !action.startsWith(named) ? named : action;
  const [explicit, lacking] = [EXPLICIT.exec(message), IMPLICIT.exec(message)?.[1]];
  if (explicit) return `${explicit[1] ?? "a policy"} explicitly denies ${needed}; change that policy`;
  return lacking && lacking !== "identity-based policy"
    ? `no ${lacking} allows ${needed}; allow it there`
    : `grant ${needed}`;
}

/** An endpoint may send texts of any length. */
const LONGEST_CODE = 100;
const LONGEST_MESSAGE = 2000;

interface SdkError extends Error {
  /** The cloud's code, where the SDK has a name of its own for it. */
  readonly Code?: string;
  /** Node's code, for a request that got no reply. */
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

/** Sorts a code that a reply carries, for the whole call or for one item of a batch. */
export function errorOf(action: string, fullCode: string, text: string, otherwise: ErrorClass = "fatal"): CloudError {
  const [code, message] = [fullCode.slice(0, LONGEST_CODE), text.slice(0, LONGEST_MESSAGE)];
  // One is the code for bad credentials, but here both mean that a gateway or load balancer has not let go yet.
  if (
    /^ec2:(ReleaseAddress|DeleteNetworkInterface)$/.test(action) &&
    /^(AuthFailure|OperationNotPermitted)$/.test(code)
  ) {
    return new CloudError("inUse", `${action} failed: ${code}: one of AWS's services still holds it`, code);
  }
  // An attached interface is refused with a code that could mean anything.
  if (code === "InvalidParameterValue" && message.includes("currently in use")) otherwise = "inUse";
  const errorClass = CLASSES.find(([, pattern]) => pattern.test(code))?.[0] ?? otherwise;
  // AWS's own text quotes the signed request.
  if (errorClass === "badCredentials") {
    const advice = "Check the key, the clock, and that the account has enabled the region";
    return new CloudError(errorClass, `AWS rejected the credentials (${code}). ${advice}.`, code);
  }
  if (errorClass === "denied") {
    const cause = REFUSALS.find(([pattern]) => pattern.test(message))?.[1];
    if (cause) return new CloudError("fatal", `${action} failed: ${cause}`, code);
    return new CloudError(errorClass, `denied (${code}); ${cureFor(action, code, message)}`, code);
  }
  const detail = message === code ? "" : `: ${clauseOf(message)}`;
  return new CloudError(errorClass, `${action} failed: ${code}${detail}`, code);
}

/** The code of a call that alone is rejected, again and again, while the credentials hold. */
export const REJECTED_ALONE = "RejectedAlone";

export function rejectedAlone(action: string, { code }: CloudError): CloudError {
  const message =
    action === "ec2:DeregisterImage"
      ? "AWS refuses to deregister it; if AWS Backup manages it, delete it there"
      : `${action} keeps failing with ${code}, though STS does not reject the credentials; check that the endpoint is this region's, and that no AWS service manages the resource`;
  return new CloudError("fatal", message, REJECTED_ALONE);
}

function adviceOn({ code = "", message }: SdkError): string {
  if (/SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code)) return "; AWS_CA_BUNDLE names the authorities to trust";
  return code === "ENOTFOUND" && /-fips\.|\.api\.|\.dualstack\./.test(message)
    ? "; not every service has a FIPS or dual-stack endpoint in every region, so name another in serviceEndpoints"
    : "";
}

/** The code of a reply that came, but is no answer. */
export const NO_ANSWER = "NoAnswer";

export function sortError(action: string, thrown: unknown): unknown {
  if (thrown instanceof CloudError || thrown instanceof Failure || !(thrown instanceof Error)) return thrown;
  const { name, message, Code, code, $metadata }: SdkError = thrown;
  if (name.endsWith("ProviderError")) {
    return new CloudError("badCredentials", `No usable AWS credentials were found: ${message}`, name);
  }
  const status = $metadata?.httpStatusCode;
  if (status === undefined) {
    const passing = name === "TimeoutError" || /^(E[A-Z]+|EAI_\w+|HPE_\w+)$/.test(code ?? "");
    const why = `${message}${adviceOn(thrown)}`;
    return new CloudError(passing ? "transient" : "fatal", `${action} could not be sent: ${why}`, code);
  }
  // The parser's own text may quote the reply.
  if (status < 300)
    return new CloudError("transient", `the reply to ${action} is malformed (HTTP ${status})`, NO_ANSWER);
  const otherwise = status === 429 ? "throttled" : status >= 500 ? "transient" : "fatal";
  return errorOf(action, Code ?? name, message.split("\n")[0] ?? "", otherwise);
}

/** A call for one resource that succeeds may still report that it did nothing. */
export function checkItems(
  action: string,
  unsuccessful: readonly { readonly Error?: { readonly Code?: string; readonly Message?: string } }[] = [],
): void {
  const [first] = unsuccessful;
  if (first) throw errorOf(action, first.Error?.Code ?? "Unsuccessful", first.Error?.Message ?? "");
}
