/** Who the credentials are. AWS now and then rejects good ones, so only STS's word on them ends a run. */
import { GetCallerIdentityCommand, type GetCallerIdentityResponse } from "@aws-sdk/client-sts";
import { type CloudError, Failure, isClass } from "../../../engine/errors.js";
import { type Caller, type Credentials, openService, type Wire } from "./clients.js";
import { rejectedAlone } from "./errors.js";
import type { OnRejected } from "./service.js";

const STS_TRIES = 3;
const CALL_TRIES = 5;

const rejected = ({ message }: CloudError): Failure => new Failure("AuthenticationFailed", message);

/** Throws a `Failure` if STS rejects the credentials. Those that have `worked` before get the benefit of the doubt. */
export function whoIs(wire: Wire, credentials: Credentials, worked = false): Promise<GetCallerIdentityResponse> {
  let tries = 0;
  const onRejected: OnRejected = () => async (error) => {
    // Looking for credentials again would only repeat the wait for the instance metadata service.
    const mayPass = error.code === "AuthFailure" || (worked && !error.code?.endsWith("ProviderError"));
    if (!mayPass || ++tries >= STS_TRIES) throw rejected(error);
  };
  return openService("sts", wire, { credentials, onRejected }).send(GetCallerIdentityCommand, {});
}

/** A caller whose rejected calls are sent again while its identity holds. Calls in flight together share one check. */
export function callerWith(wire: Wire, credentials: Credentials): Caller {
  let latest: Promise<unknown> | undefined;
  const check = (): Promise<unknown> =>
    whoIs(wire, credentials, true).catch((error: unknown) => {
      // An STS that cannot be reached says nothing against the credentials.
      if (!isClass(error, "transient", "throttled", "fatal", "denied")) throw error;
    });
  const onRejected: OnRejected = (action) => {
    const stale = latest;
    let tries = 0;
    return async (error) => {
      if (latest === stale) latest = check();
      await latest;
      if (++tries < CALL_TRIES) return;
      // The other codes may be about a region, an endpoint or a resource.
      throw /^ExpiredToken|ProviderError$/.test(error.code ?? "") ? rejected(error) : rejectedAlone(action, error);
    };
  };
  return { credentials, onRejected };
}
