/** The Job that carries out one attempt. */

import { createHash } from "node:crypto";
import * as z from "zod";
import { GROUP } from "../../../api/definition.js";
import { parseDuration } from "../../../engine/duration.js";
import { parseIfValid } from "../../../input/parse.js";
import { CONFIG_MAPS, type Draft, type KubeObject, type ObjectName } from "../../../kube/objects.js";
import { referencesOf } from "../../tenancy/inputs.js";
import type { AttemptSpec } from "../attempt.js";
import type { Deprovision } from "../request.js";
import { type Equipment, environmentOf } from "./settings.js";

/** A label, with the UID of the request. */
export const REQUEST_UID = `${GROUP}/request-uid`;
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
export function jobName({ metadata: { namespace, name, uid } }: KubeObject): ObjectName {
  const stem = name.slice(0, 40).replaceAll(".", "-").replace(/-+$/, "");
  return { namespace, name: `${stem}-teardown-${createHash("sha256").update(uid).digest("hex").slice(0, 8)}` };
}

export function jobManifest(
  request: Deprovision,
  order: AttemptSpec,
  inputs: string,
  image: string,
  equipment: Equipment = {},
): Draft & { spec: object } {
  const { pullSecrets, tolerations, nodeSelector, caBundle } = equipment;
  const { variables, withheld } = environmentOf(equipment);
  const { apiVersion, kind, metadata } = request.object;
  const origin: JobOrigin = { apiVersion, name: metadata.name, revision: request.revision, inputs, withheld };
  const labels = {
    "app.kubernetes.io/name": "teardown",
    "app.kubernetes.io/component": "job",
    [REQUEST_UID]: metadata.uid,
  };
  const references = referencesOf(order.spec);
  const mounted = [...references, ...(caBundle ? [{ role: "ca", type: CONFIG_MAPS, ...caBundle }] : [])];
  const container = {
    name: CONTAINER,
    image,
    args: [
      "run-job",
      // The kubelet would expand $(NAME) and $$.
      "--order",
      JSON.stringify(order).replaceAll("$", "\\u0024"),
      ...references.flatMap(({ role }) => [`--${role}`, `${MOUNTS}/${role}`]),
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
  const volumes = mounted.map(({ role, type, name, key }) => {
    const items = key === undefined ? undefined : [{ key, path: key }];
    return {
      name: role,
      ...(type.kind === "Secret" ? { secret: { secretName: name, items } } : { configMap: { name, items } }),
    };
  });
  return {
    metadata: {
      ...jobName(request.object),
      labels,
      annotations: { [ORIGIN]: JSON.stringify(origin) },
      ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }],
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
