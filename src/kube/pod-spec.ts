import type { V1PodSpec } from "@kubernetes/client-node";
import type { Ref } from "../engine/model.js";

export const POD_INPUTS = ["Secret", "ConfigMap"];

/** The Secrets and ConfigMaps that a Pod reads. */
export function inputsOf(pod: V1PodSpec): Ref[] {
  const containers = [...pod.containers, ...(pod.initContainers ?? [])];
  const variables = containers.flatMap(({ env = [] }) => env.map(({ valueFrom }) => valueFrom));
  const wholes = containers.flatMap(({ envFrom = [] }) => envFrom);
  const { volumes = [], imagePullSecrets = [] } = pod;
  const projections = volumes.flatMap(({ projected }) => projected?.sources ?? []);
  const secrets = [
    ...imagePullSecrets,
    ...variables.map((source) => source?.secretKeyRef),
    ...wholes.map(({ secretRef }) => secretRef),
    ...projections.map(({ secret }) => secret),
    ...volumes.flatMap(({ secret, csi }) => [{ name: secret?.secretName }, csi?.nodePublishSecretRef]),
  ];
  const configMaps = [
    ...variables.map((source) => source?.configMapKeyRef),
    ...wholes.map(({ configMapRef }) => configMapRef),
    ...[...projections, ...volumes].map(({ configMap }) => configMap),
  ];
  const refs = (kind: string, sources: ({ name?: string } | undefined)[]): Ref[] =>
    sources.flatMap((source) => (source?.name ? [{ kind, id: source.name }] : []));
  return [...refs("Secret", secrets), ...refs("ConfigMap", configMaps)];
}
