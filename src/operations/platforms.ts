/** Picks the platform, and loads only that one. */
import type { Platform } from "../engine/model.js";
import type { Runtime } from "../engine/runtime.js";
import type { Site, Target } from "../metadata/target.js";
import type { Connection, PlatformModule, Survey } from "../platforms/connection.js";

const modules: Record<Target["platform"], () => Promise<PlatformModule>> = {
  aws: () => import("../platforms/aws/index.js"),
  openstack: () => import("../platforms/openstack/index.js"),
  libvirt: () => import("../platforms/libvirt/index.js"),
};

export async function connect(target: Target, connection: Connection): Promise<Platform> {
  return (await modules[target.platform]()).connect(target, connection);
}

export async function survey(site: Site, runtime: Runtime): Promise<Survey> {
  return (await modules[site.platform]()).survey(site, runtime);
}
