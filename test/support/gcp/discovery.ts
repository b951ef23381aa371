/** Google's discovery documents, which say what every path, parameter and body may be. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../command.js";

const FILES = { compute: "v1", dns: "v1", iam: "v1", storage: "v1", file: "v1", cloudresourcemanager: "v3" };
export const SERVICES = Object.keys(FILES);

let home;
export const googleHome = () => (home ??= execFileSync(join(ROOT, "test/rigs/gcp.sh"), { encoding: "utf8" }).trim());

const methodsIn = ({ methods = {}, resources = {} }) => [
  ...Object.values(methods),
  ...Object.values(resources).flatMap(methodsIn),
];
const documents = new Map();

function documentOf(service, version) {
  const file = `${service}.${version}.json`;
  if (documents.has(file)) return documents.get(file);
  const folder = join(googleHome(), "lib/python3.12/site-packages/googleapiclient/discovery_cache/documents");
  const document = JSON.parse(readFileSync(join(folder, file), "utf8"));
  document.routes = methodsIn(document).map((method) => {
    const template = `/${document.servicePath}${method.flatPath ?? method.path}`.replace("{+", "{");
    return {
      method,
      pattern: new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+?)")}$`),
      literal: template.replace(/\{\w+\}/g, "").length,
    };
  });
  document.routes.sort((a, b) => b.literal - a.literal);
  return documents.set(file, document).get(file);
}

function faultsIn(document, schema, value, where) {
  if (value === undefined || value === null || schema.type === "any") return [];
  if (schema.$ref) return faultsIn(document, document.schemas[schema.$ref], value, where);
  const type = Array.isArray(value) ? "array" : typeof value;
  if (type !== (schema.type === "integer" ? "number" : schema.type)) return [`${where} is no ${schema.type}`];
  if (type === "array") return value.flatMap((item) => faultsIn(document, schema.items, item, `${where}[]`));
  if (type !== "object") return schema.enum?.includes(value) === false ? [`${where} cannot be ${value}`] : [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const field = schema.properties?.[name] ?? schema.additionalProperties;
    if (field) return faultsIn(document, field, inner, `${where}.${name}`);
    return inner === undefined ? [] : [`${where}.${name} is not a field`];
  });
}

function faultsOfParameter(name, value, parameter) {
  if (!parameter) return [`${name} is not a parameter`];
  const { type, pattern, enum: choices, maximum } = parameter;
  const form =
    pattern && !pattern.includes("/")
      ? `^(?:${pattern})$`
      : { boolean: "^(true|false|True|False)$", integer: "^\\d+$" }[type];
  const fits =
    new RegExp(form ?? "").test(value) && (choices?.includes(value) ?? true) && !(Number(value) > Number(maximum));
  return fits ? [] : [`${name} cannot be ${value}`];
}

/** The method's `id`, its path's `params`, the request's `faults`, and `check`, which gives those of a reply. */
export function identify(service, { method: verb, target, url, body }) {
  // gcloud speaks the first version of the Resource Manager.
  const document = documentOf(service, target.startsWith("/v1/") ? "v1" : FILES[service]);
  const [path] = target.split("?");
  const { method, pattern } =
    document.routes.find((one) => one.method.httpMethod === verb && one.pattern.test(path)) ?? {};
  if (!method) return { faults: [`${verb} ${path} is no method of ${service}`] };
  const params = Object.fromEntries(
    Object.entries<string>(pattern.exec(path).groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]),
  );
  const known = { ...document.parameters, ...method.parameters };
  const required = Object.keys(known).filter((name) => known[name].required && known[name].location === "query");
  const faults = [
    ...Object.entries(params).flatMap(([name, value]) =>
      known[name] ? faultsOfParameter(name, value, known[name]) : [],
    ),
    ...[...url.searchParams].flatMap(([name, value]) =>
      faultsOfParameter(name, value, known[name]?.location === "query" && known[name]),
    ),
    ...required.filter((name) => !url.searchParams.has(name)).map((name) => `${name} is missing`),
    ...(method.request ? faultsIn(document, method.request, body, "request") : body ? ["it takes no body"] : []),
  ];
  return {
    id: method.id,
    params,
    faults,
    check: (reply) => (method.response ? faultsIn(document, method.response, reply, "reply") : []),
  };
}
