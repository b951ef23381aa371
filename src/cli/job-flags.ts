/** The operator's flags that shape its Jobs. A mistake in one would fail every Job, so it is refused at the start. */
import type { Command } from "commander";
import type { JobSettings, Toleration } from "../controllers/deprovision/jobs/settings.js";
import { Failure } from "../engine/errors.js";
import { listFlag, valueFlag } from "./flags.js";

const OBJECT_NAME = /^(?=.{1,253}$)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const LABEL_VALUE = /^([a-z\d]([\w.-]{0,61}[a-z\d])?)?$/i;
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

export interface JobFlags {
  readonly jobImage?: string;
  readonly jobPullSecret?: readonly string[][];
  readonly jobToleration?: readonly Toleration[][];
  readonly jobNodeSelector?: readonly [string, string][][];
  readonly jobCaBundle?: JobSettings["caBundle"];
  readonly jobProxySecret?: string;
}

const invalid = (message: string): Failure => new Failure("InvalidInput", message);

const eachOf =
  <T>(parse: (text: string) => T) =>
  (text: string): T[] =>
    text.split(",").map((item) => parse(item.trim()));

function parseName(text: string): string {
  if (OBJECT_NAME.test(text.trim())) return text.trim();
  throw invalid("Write a name alone, in lower case. It is looked up in the namespace of each request.");
}

function isLabel(key: string, value = ""): boolean {
  const [, prefix, name] = /^(?:([^/]*)\/)?([^/]+)$/.exec(key) ?? [];
  const named = name !== undefined && LABEL_VALUE.test(name) && (prefix === undefined || OBJECT_NAME.test(prefix));
  return named && LABEL_VALUE.test(value);
}

/** A taint as `kubectl taint` writes it. What is left out matches anything. */
function parseToleration(text: string): Toleration {
  const [, key = "", value, written] = /^([^=:]+)(?:=([^:]*))?(?::(.*))?$/.exec(text) ?? [];
  const any = key === "*" && value === undefined;
  if (!any && !isLabel(key, value)) throw invalid("Write KEY[=VALUE][:EFFECT], or * for every key.");
  const effect = EFFECTS.find((one) => one.toLowerCase() === written?.toLowerCase());
  if (written !== undefined && !effect) throw invalid(`The effect must be one of: ${EFFECTS.join(", ")}.`);
  return { key: any ? undefined : key, operator: value === undefined ? "Exists" : "Equal", value, effect };
}

function parseLabel(text: string): [string, string] {
  const [, key = "", value = ""] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (!isLabel(key, value)) throw invalid("Write a Node's label as KEY=VALUE.");
  return [key, value];
}

function parseBundle(text: string): JobSettings["caBundle"] {
  const [name = "", key = "ca-bundle.crt", ...more] = text.trim().split(":");
  if (more.length > 0 || !/^(?!\.\.|\.$)[\w.-]{1,253}$/.test(key)) throw invalid("Write CONFIGMAP or CONFIGMAP:KEY.");
  return { name: parseName(name), key };
}

/** Adds `JobFlags`. */
export function addJobFlags(command: Command): Command {
  return command
    .optionsGroup("Jobs (Secrets and ConfigMaps are those of each request's namespace):")
    .addOption(valueFlag("--job-image <image>", "the image of Jobs (default: that of the operator's Pod)"))
    .addOption(listFlag("--job-pull-secret <secret>", "pulls the image", eachOf(parseName)))
    .addOption(listFlag("--job-toleration <taint>", "tolerate KEY[=VALUE][:EFFECT]", eachOf(parseToleration)))
    .addOption(listFlag("--job-node-selector <KEY=VALUE>", "run only on Nodes with this label", eachOf(parseLabel)))
    .addOption(
      valueFlag("--job-ca-bundle <configmap[:key]>", "further CAs to trust (default key: ca-bundle.crt)", parseBundle),
    )
    .addOption(valueFlag("--job-proxy-secret <secret>", "holds HTTPS_PROXY, HTTP_PROXY and NO_PROXY", parseName));
}

export function jobSettings(flags: JobFlags): JobSettings {
  const labels = flags.jobNodeSelector?.flat() ?? [];
  const nodeSelector = Object.fromEntries(labels);
  const clash = labels.find(([key, value]) => nodeSelector[key] !== value);
  if (clash) throw invalid(`--job-node-selector gives ${clash[0]} two values, and no Node can have both.`);
  return {
    image: flags.jobImage,
    pullSecrets: flags.jobPullSecret && [...new Set(flags.jobPullSecret.flat())],
    tolerations: flags.jobToleration?.flat(),
    nodeSelector,
    caBundle: flags.jobCaBundle,
    proxySecret: flags.jobProxySecret,
  };
}
