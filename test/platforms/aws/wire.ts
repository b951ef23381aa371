/** The AWS client alone, in this process. */
import { Runtime } from "../../../src/engine/runtime.js";
import { SEALED_ENV } from "../../support/command.js";

/** Nothing of the developer's own settings is left, but `env`. */
export function sealEnv(env = {}) {
  for (const name of Object.keys(process.env)) if (/^AWS_|_proxy$/i.test(name)) delete process.env[name];
  const files = { AWS_CONFIG_FILE: "/nonexistent", AWS_SHARED_CREDENTIALS_FILE: "/nonexistent" };
  Object.assign(process.env, SEALED_ENV, files, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" }, env);
  for (const [name, value] of Object.entries(env)) if (value === undefined) delete process.env[name];
}

export const credentials = async () => ({ accessKeyId: "AKIATEST", secretAccessKey: "dummy" });

/** Its pauses take no time, and its timeouts never come. */
export function hastyRuntime() {
  let time = 0;
  const after = (ms, action) => {
    if (ms >= 30_000) return () => {};
    time += ms;
    const timer = setImmediate(() => action());
    return () => clearImmediate(timer);
  };
  return new Runtime({ clock: { now: () => time, random: () => 0, after } });
}

export const IDENTITY =
  "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>123456789012</Account><Arn>arn:aws:iam::123456789012:user/u</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>";
