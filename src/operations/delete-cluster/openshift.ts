import { ifAnswered } from "../../engine/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { INFRASTRUCTURES } from "../../kube/objects.js";

/** For somebody who has mistaken `delete cluster` for `destroy cluster`. */
export async function hintAtOpenShift(client: KubeClient): Promise<string | undefined> {
  const found = await ifAnswered(client.find(INFRASTRUCTURES, { name: "cluster" }, { timeoutMs: 5000 }));
  return (
    found &&
    `${client.server} is an OpenShift cluster, and this command deletes only Cluster API's Clusters. To remove the OpenShift cluster itself, use \`teardown destroy cluster\` with --dir or --kubeconfig.`
  );
}
