import { clusterOperatorController } from "./cluster-operator.js";
import type { Controller } from "./controller.js";
import { type DeprovisionSettings, deprovisionController } from "./deprovision/index.js";
import { provisioningController } from "./provisioning/index.js";

export function controllers(settings: DeprovisionSettings): Controller[] {
  return [deprovisionController(settings), provisioningController, clusterOperatorController];
}
