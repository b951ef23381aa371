// The schema of the chart's values. charts/teardown/values.yaml has their defaults and says what they mean.
// Helm checks patterns with Go's engine, which has no lookahead.
import { z } from "zod";
import { DIGEST, REPOSITORY, TAG } from "./image.js";

const text = (pattern) => z.string().regex(new RegExp(`^(?:${pattern})$`));
const textOrEmpty = (pattern) => text(`${pattern}|`);
const closed = z.strictObject;
/** A part of a Pod's spec, whose fields the API server checks. */
const passedOn = z.looseObject({});

const DNS_LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const NAME = "[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?";
const WORD = "[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?";
const KEY = `(?:${NAME}/)?${WORD}`;
const UUID = "[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}";

const names = z.array(text(NAME));
// As a number, an account with a leading zero would be another one, and the lock would hold nothing.
const accounts = z.array(text("[^\\s-].*"));
const labels = z.record(text(KEY), textOrEmpty(WORD));
const annotations = z.record(text(KEY), z.string());
const quantities = z.record(
  z.string(),
  z.union([z.number().nonnegative(), text("[0-9]+(?:\\.[0-9]+)?(?:[mkMGTPE]|[KMGTPE]i)?")]),
);
const configMapKey = { configMap: textOrEmpty(NAME), key: text("[A-Za-z0-9_.-]+") };
const proxy = textOrEmpty("(?:https?://)?[^\\s/]+/?");

const toleration = closed({
  key: z.string(),
  operator: z.enum(["Equal", "Exists"]),
  value: z.string(),
  effect: z.enum(["", "NoSchedule", "PreferNoSchedule", "NoExecute"]),
  tolerationSeconds: z.int(),
}).partial();

const variable = closed({
  name: text("[A-Za-z_][A-Za-z0-9_.-]*"),
  value: z.string().optional(),
  valueFrom: passedOn.optional(),
});

const values = closed({
  image: closed({
    repository: text(REPOSITORY),
    tag: textOrEmpty(TAG),
    digest: textOrEmpty(DIGEST),
    pullPolicy: z.enum(["", "Always", "IfNotPresent", "Never"]),
    pullSecrets: names,
  }),
  replicas: z.int().min(0).max(100),
  operator: closed({
    leaseDurationSeconds: z.int().min(1).max(86_400),
    concurrency: z.int().min(1).max(999_999),
    runner: z.enum(["InProcess", "Job"]),
    logLevel: z.enum(["debug", "info", "warn", "error"]),
    ambientCredentialsNamespaces: z.array(text("[a-z0-9*?-]+")),
    denyAccounts: accounts,
  }),
  hive: closed({ mode: z.enum(["none", "dry-run", "serve"]) }),
  jobs: closed({
    image: textOrEmpty(`${REPOSITORY}(?::${TAG})?(?:@${DIGEST})?`),
    pullSecrets: names,
    tolerations: z.array(text(`(?:\\*|${KEY}(?:=(?:${WORD})?)?)(?::(?:NoSchedule|PreferNoSchedule|NoExecute))?`)),
    nodeSelector: labels,
    caBundle: closed(configMapKey),
    proxySecret: textOrEmpty(NAME),
  }),
  resources: closed({ requests: quantities, limits: quantities }).partial().optional(),
  nodeSelector: labels.optional(),
  tolerations: z.array(toleration),
  affinity: closed({ nodeAffinity: passedOn, podAffinity: passedOn, podAntiAffinity: passedOn }).partial(),
  topologySpreadConstraints: z.array(passedOn),
  priorityClassName: textOrEmpty(NAME),
  proxy: closed({ https: proxy, http: proxy, secret: textOrEmpty(NAME), noProxy: z.array(text("[^\\s,]+")) }),
  caBundle: closed(configMapKey),
  serviceAccount: closed({ annotations }),
  podLabels: labels,
  podAnnotations: annotations,
  workloadIdentity: closed({
    aws: closed({ roleARN: textOrEmpty("arn:aws[a-z-]*:iam::[0-9]{12}:role/\\S+"), audience: text("\\S+") }),
    azure: closed({ clientID: textOrEmpty(UUID), tenantID: textOrEmpty(UUID), audience: text("\\S+") }),
    gcp: closed({ ...configMapKey, audience: textOrEmpty("\\S+") }),
  }),
  env: z.array(variable),
  volumes: z.array(z.looseObject({ name: text(DNS_LABEL) })),
  volumeMounts: z.array(z.looseObject({ name: text(DNS_LABEL), mountPath: text("/.*") })),
  crds: closed({ install: z.boolean() }),
  rbac: closed({ cleanupNamespaces: z.array(text(`\\*|${DNS_LABEL}`)).meta({ uniqueItems: true }) }),
  confirm: closed({ unlockAccounts: accounts, clusterWideCleanup: z.boolean() }),
  monitoring: closed({
    serviceMonitor: closed({ enabled: z.boolean(), labels, interval: textOrEmpty("(?:[0-9]+[smh])+") }),
    rules: closed({ enabled: z.boolean(), labels, runbookBaseURL: textOrEmpty("https?://\\S+") }),
    dashboard: closed({ enabled: z.boolean(), labels, annotations }),
  }),
  // For the condition of a parent chart's dependency. No template reads it.
  enabled: z.boolean().optional(),
  // Helm gives this to every subchart.
  global: passedOn.optional(),
});

export const valuesSchema = z.toJSONSchema(values, { target: "draft-7" });
