/** The Job that carries out one attempt. */
import { createHash } from "node:crypto";
import { GROUP } from "../../api/definition.js";
import type { Draft, KubeObject, ObjectName } from "../../kube/objects.js";
import { parseDuration } from "../../metadata/duration.js";
import type { Order } from "./attempt.js";
import { referencesOf } from "./inputs.js";
import type { Request } from "./request.js";

/** A label, with the UID of the request. */
export const REQUEST_UID = `${GROUP}/request-uid`;
/** An annotation, with a `Ticket` as JSON. */
export const TICKET = `${GROUP}/attempt`;

const MOUNTS = "/var/run/teardown";
const RESULT_FILE = "/dev/termination-log";
/** For scheduling and pulling the image, on top of the attempt's own timeout. */
const START_SECONDS = 600;
/** How the operator reaches the clouds. None of these is an identity. */
const PASSED_ON =
  /^((https?|no)_proxy|AWS_ENDPOINT_URL(_\w+)?|AWS_USE_(FIPS|DUALSTACK)_ENDPOINT|TEARDOWN_SKIP_REGIONS)$/i;

/** What a leader needs to know of a Job that another leader made. */
export interface Ticket {
  readonly apiVersion: string;
  readonly name: string;
  readonly revision: string;
  /** The version of the inputs when it was made. */
  readonly inputs: string;
}

/** One name for each request, so that the API server itself allows only one Job at a time. */
export function jobName({ metadata: { namespace, name, uid } }: KubeObject): ObjectName {
  const stem = name.slice(0, 40).replaceAll(".", "-").replace(/-+$/, "");
  return { namespace, name: `${stem}-teardown-${createHash("sha256").update(uid).digest("hex").slice(0, 8)}` };
}

export function jobManifest(request: Request, order: Order, inputs: string, image: string): Draft & { spec: object } {
  const { apiVersion, kind, metadata } = request.object;
  const ticket: Ticket = { apiVersion, name: metadata.name, revision: request.revision, inputs };
  const labels = {
    "app.kubernetes.io/name": "teardown",
    "app.kubernetes.io/component": "job",
    [REQUEST_UID]: metadata.uid,
  };
  const references = referencesOf(order.spec);
  const container = {
    name: "teardown",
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
    env: Object.entries(process.env)
      .filter(([name, value]) => PASSED_ON.test(name) && !value?.includes("@"))
      .map(([name, value]) => ({ name, value })),
    resources: { requests: { cpu: "100m", memory: "192Mi" }, limits: { cpu: "1", memory: "512Mi" } },
    terminationMessagePath: RESULT_FILE,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [
      ...references.map(({ role }) => ({ name: role, mountPath: `${MOUNTS}/${role}`, readOnly: true })),
      { name: "tmp", mountPath: "/tmp" },
    ],
  };
  const volumes = references.map(({ role, type, name, key }) => {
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
      annotations: { [TICKET]: JSON.stringify(ticket) },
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
          nodeSelector: { "kubernetes.io/os": "linux" },
          securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
          containers: [container],
          volumes: [...volumes, { name: "tmp", emptyDir: { medium: "Memory", sizeLimit: "16Mi" } }],
        },
      },
    },
  };
}
