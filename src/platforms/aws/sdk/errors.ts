import { CloudError, type ErrorClass, Failure } from "../../../engine/errors.js";

/** The first that matches an error's code decides. */
const CLASSES: readonly (readonly [ErrorClass, RegExp])[] = [
  [
    "badCredentials",
    /^(AuthFailure|InvalidClientTokenId|InvalidAccessKeyId|UnrecognizedClient|SignatureDoesNotMatch|InvalidSignature|IncompleteSignature|ExpiredToken|InvalidToken|RequestExpired|InvalidIdentityToken|MissingAuthenticationToken)/,
  ],
  ["throttled", /Throttl|RequestLimitExceeded|TooManyRequests|SlowDown|PriorRequestNotComplete/],
  ["denied", /AccessDenied|UnauthorizedOperation|NotAuthorized|OptInRequired|AllAccessDisabled/],
  ["gone", /.NotFound|^NoSuch|\.Unknown$|^Gateway\.NotAttached$|^InvalidAMIID\.Unavailable$/],
  ["inUse", /InUse|DependencyViolation|DeleteConflict|NotEmpty|Incorrect\w*State|ExistingVpcEndpointConnections/],
  [
    "transient",
    /^(Internal|ServiceUnavailable|Unavailable|ServiceFailure|RequestTimeout|ConcurrentModification|OperationAborted|EntityTemporarilyUnmodifiable|IDPCommunicationError)/,
  ],
];

interface SdkError extends Error {
  /** The cloud's code, where the SDK has a name of its own for it. */
  readonly Code?: string;
  /** Node's code, for a request that got no reply. */
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

/** Sorts a code that a reply carries, for the whole call or for one item of a batch. */
export function errorOf(action: string, code: string, message: string, otherwise: ErrorClass = "fatal"): CloudError {
  // The code for bad credentials, but about one image.
  if (action === "ec2:DeregisterImage" && code === "AuthFailure") {
    return new CloudError("fatal", "AWS refuses to deregister it; if AWS Backup manages it, delete it there", code);
  }
  // That code again, for an address that a NAT gateway or load balancer has not let go of yet.
  if (action === "ec2:ReleaseAddress" && code === "AuthFailure") {
    return new CloudError("inUse", `${action} failed: ${code}: one of AWS's services still holds the address`, code);
  }
  // An attached interface is refused with a code that could mean anything.
  if (code === "InvalidParameterValue" && message.includes("currently in use")) otherwise = "inUse";
  const errorClass = CLASSES.find(([, pattern]) => pattern.test(code))?.[0] ?? otherwise;
  // AWS's own text for these two quotes the signed request, or is an encoded blob.
  if (errorClass === "badCredentials") {
    return new CloudError(errorClass, `AWS rejected the credentials (${code}). Check the key and the clock.`, code);
  }
  if (errorClass === "denied") return new CloudError(errorClass, `denied (${code}); grant ${action}`, code);
  const detail = message === code ? "" : `: ${message.replace(/\.$/, "")}`;
  return new CloudError(errorClass, `${action} failed: ${code}${detail}`, code);
}

export function sortError(action: string, thrown: unknown): unknown {
  if (thrown instanceof CloudError || thrown instanceof Failure || !(thrown instanceof Error)) return thrown;
  const { name, message, Code, code, $metadata }: SdkError = thrown;
  if (name.endsWith("ProviderError")) {
    return new CloudError("badCredentials", `No usable AWS credentials were found: ${message}`, name);
  }
  const status = $metadata?.httpStatusCode;
  if (status === undefined) {
    const passing = name === "TimeoutError" || /^(E[A-Z]+|EAI_\w+|HPE_\w+)$/.test(code ?? "");
    const advice = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code ?? "")
      ? "; AWS_CA_BUNDLE names the authorities to trust"
      : "";
    return new CloudError(passing ? "transient" : "fatal", `${action} could not be sent: ${message}${advice}`, code);
  }
  // A success that cannot be read was cut short on its way.
  const otherwise = status === 429 ? "throttled" : status >= 500 || status < 300 ? "transient" : "fatal";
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
