import type { Resource } from "../../engine/model.js";
import { refs } from "./context.js";

/**
 * The edges of a VPC's main route table, default group or default ACL. Such a part cannot be deleted: it goes when its
 * VPC does, so by its turn there is nothing left to send, and whatever holds it holds the VPC.
 */
export function builtInto(vpcId: string | undefined): Pick<Resource<"builtIn">, "usedBy" | "needs" | "data"> {
  return { usedBy: refs("ec2:vpc", vpcId), needs: refs("ec2:vpc", vpcId), data: "builtIn" };
}
