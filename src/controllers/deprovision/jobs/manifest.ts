/** The Job that carries out one attempt. */

import * as z from "zod";
import type { Stored } from "../../../api/clusterdeprovision.js";
import { GROUP } from "../../../api/definition.js";
import { parseDuration } from "../../../engine/duration.js";
import { parseIfValid } from "../../../input/parse.js";
import { CONFIG_MAPS, type Draft, type KubeObject, type ObjectName } from "../../../kube/objects.js";
import { type Named, referencesOf } from "../../tenancy/inputs.js";
import type { AttemptSpec } from "../attempt.js";
import { derivedName, ownerReferenceTo, REQUEST_UID } from "../derived.js";
import type { Deprovision } from "../request.js";
import { partsOf } from "../stored/shelf.js";
import { type Equipment, environmentOf } from "./settings.js";

/** An annotation, with a `JobOrigin` as JSON. */
const ORIGIN = `${GROUP}/attempt`;
export const CONTAINER = "teardown";

const MOUNTS = "/var/run/teardown";
const RESULT_FILE = "/dev/termination-log";
/** For scheduling and pulling the image, on top of the attempt's own timeout. */
const START_SECONDS = 600;

/** What a leader needs to know of a Job that another leader made. */
const originSchema = z.object({
  apiVersion: z.string(),
  name: z.string(),
  revision: z.string(),
  /** The version of the inputs when it was made. */
  inputs: z.string(),
  withheld: z.optional(
    z
      .array(z.string().regex(/^\w{1,80}$/))
      .max(20)
      .readonly(),
  ),
});
type JobOrigin = z.infer<typeof originSchema>;

export const originOf = ({ metadata }: KubeObject): JobOrigin | undefined =>
  parseIfValid(originSchema, metadata.annotations?.[ORIGIN]);

/** One name for each request, so that the API server itself allows only one Job at a time. */
export function jobName(request: KubeObject): ObjectName {
  return { namespace: request.metadata.namespace, name: derivedName(request, 40, "-teardown") };
}

/** What a Job is made with, besides its order. */
export interface Supplies {
  /** The version of the inputs. */
  readonly inputs: string;
  readonly plan?: Stored;
  readonly summary?: Stored;
}

export function jobManifest(
  request: Deprovision,
  order: AttemptSpec,
  { inputs, plan, summary }: Supplies,
  image: string,
  equipment: Equipment = {},
): Draft & { spec: object } {
  const { pullSecrets, tolerations, nodeSelector, caBundle } = equipment;
  const { variables, withheld } = environmentOf(equipment);
  const { apiVersion, metadata } = request.object;
  const origin: JobOrigin = { apiVersion, name: metadata.name, revision: request.revision, inputs, withheld };
  const labels = {
    "app.kubernetes.io/name": "teardown",
    "app.kubernetes.io/component": "job",
    [REQUEST_UID]: metadata.uid,
  };
  const references = referencesOf(order.spec);
  // The Job says what is wrong with a plan that is missing, and can do without the summary.
  const parts = Object.entries({ "plan-part": plan, "record-part": summary }).flatMap(([flag, stored]) =>
    (stored ? partsOf(stored) : []).map((name, index) => ({
      flag,
      role: `${flag}-${index}`,
      type: CONFIG_MAPS,
      name,
      optional: true,
    })),
  );
  const mounted: (Named & { role: string; key?: string; optional?: boolean })[] = [
    ...references,
    ...(caBundle ? [{ role: "ca", type: CONFIG_MAPS, ...caBundle }] : []),
    ...parts,
  ];
  const container = {
    name: CONTAINER,
    image,
    args: [
      "run-job",
      // The kubelet would expand $(NAME) and $$.
      "--order",
      JSON.stringify(order).replaceAll("$", "\\u0024"),
      ...references.flatMap(({ role }) => [`--${role}`, `${MOUNTS}/${role}`]),
      ...parts.flatMap(({ flag, role }) => [`--${flag}`, `${MOUNTS}/${role}`]),
      "--result",
      RESULT_FILE,
    ],
    env: [...variables, ...(caBundle ? [{ name: "NODE_EXTRA_CA_CERTS", value: `${MOUNTS}/ca/${caBundle.key}` }] : [])],
    resources: { requests: { cpu: "100m", memory: "192Mi" }, limits: { cpu: "1", memory: "512Mi" } },
    terminationMessagePath: RESULT_FILE,
    terminationMessagePolicy: "FallbackToLogsOnError",
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [
      ...mounted.map(({ role }) => ({ name: role, mountPath: `${MOUNTS}/${role}`, readOnly: true })),
      { name: "tmp", mountPath: "/tmp" },
    ],
  };
  const volumes = mounted.map(({ role, type, name, key, optional }) => {
    const items = key === undefined ? undefined : [{ key, path: key }];
    return {
      name: role,
      ...(type.kind === "Secret" ? { secret: { secretName: name, items } } : { configMap: { name, items, optional } }),
    };
  });
  return {
    metadata: {
      ...jobName(request.object),
      labels,
      annotations: { [ORIGIN]: JSON.stringify(origin) },
      ownerReferences: [ownerReferenceTo(request.object)],
    },
    spec: {
      // The operator retries, after it has checked the request again.
      backoffLimit: 0,
      activeDeadlineSeconds: Math.ceil(parseDuration(order.spec.timeout) / 1000) + START_SECONDS,
      ttlSecondsAfterFinished: 86_400,
      template: {
        metadata: { labels },
        spec: {
          restartPolicy: "Never",
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          nodeSelector: { "kubernetes.io/os": "linux", ...nodeSelector },
          tolerations,
          imagePullSecrets: pullSecrets?.map((name) => ({ name })),
          securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
          containers: [container],
          volumes: [...volumes, { name: "tmp", emptyDir: { medium: "Memory", sizeLimit: "16Mi" } }],
        },
      },
    },
  };
}
