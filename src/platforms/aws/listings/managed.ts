import { hasCode } from "../../../engine/errors.js";
import type { Service } from "../client/service.js";

/** The services of those regions that do not know the parameter. */
const unaware = new WeakSet<Service>();

/** EC2 may hide the instances, interfaces, volumes and launch templates that a service manages, unless it is asked. */
export async function withManaged<T>(
  ec2: Service,
  describe: (input: { IncludeManagedResources?: true }) => Promise<T>,
): Promise<T> {
  if (unaware.has(ec2)) return describe({});
  try {
    return await describe({ IncludeManagedResources: true });
  } catch (error) {
    if (!hasCode(error, /^(UnknownParameter|InvalidParameter|Unsupported)/)) throw error;
    // If another parameter was at fault, this fails too.
    const found = await describe({});
    unaware.add(ec2);
    return found;
  }
}
