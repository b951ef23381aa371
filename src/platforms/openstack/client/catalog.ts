import { CloudError, Failure } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import { type CloudConfig, sample } from "./config.js";

export interface Endpoint {
  readonly type: string;
  readonly interface: string;
  readonly region: string;
  readonly url: string;
}

/** Each service's catalog types, the preferred one first, and the version to add to an endpoint that has none. */
const SERVICES = {
  nova: { types: ["compute"], version: "v2.1" },
  neutron: { types: ["network"], version: "v2.0" },
  cinder: { types: ["volumev3", "block-storage", "block-store", "volumev2", "volume"], version: "v3/{project}" },
  glance: { types: ["image"], version: "v2" },
  swift: { types: ["object-store"], version: "" },
  octavia: { types: ["load-balancer"], version: "v2" },
  manila: { types: ["sharev2", "shared-file-system", "share"], version: "v2" },
};

export type Service = keyof typeof SERVICES;

/** The services of one region. */
export class Catalog {
  readonly region: string;
  private readonly interface: string;
  private readonly endpoints: readonly Endpoint[];

  constructor(
    all: readonly Endpoint[],
    config: CloudConfig,
    private readonly project: string,
    runtime: Runtime,
  ) {
    const types = Object.values(SERVICES).flatMap((service) => service.types);
    const known = types.flatMap((type) => all.filter((endpoint) => endpoint.type === type));
    const regions = [...new Set(known.map((endpoint) => endpoint.region))];
    this.region = config.region_name ?? regions[0] ?? "";
    this.interface =
      /^(internal|admin)/i.exec(config.endpoint_type ?? config.interface ?? "")?.[0].toLowerCase() ?? "public";
    this.endpoints = known.filter((endpoint) => endpoint.region === this.region);
    // Otherwise a mistyped region would look like a cloud with nothing in it.
    if (this.endpoints.length === 0) {
      const cure = regions.length > 0 ? `Set region_name in clouds.yaml to one of: ${sample(regions)}.` : "";
      throw new Failure("Refused", `The catalog has no service in region "${this.region}". ${cure}`.trim());
    }
    if (!config.region_name && regions.length > 1) {
      runtime.warn(`clouds.yaml has no region_name, so only ${this.region} is searched, of ${sample(regions)}.`);
    }
  }

  has(service: Service): boolean {
    return this.endpoints.some(({ type }) => SERVICES[service].types.includes(type));
  }

  /** A service that exists but cannot be reached is a failure. */
  urlOf(service: Service): URL {
    const { types, version } = SERVICES[service];
    const endpoint = this.endpoints.find((one) => types.includes(one.type) && one.interface === this.interface);
    if (!endpoint || !URL.canParse(endpoint.url)) {
      throw new CloudError("fatal", `${service} has no ${this.interface} endpoint; check interface in clouds.yaml`);
    }
    const url = new URL(endpoint.url);
    if (version && !/\/v\d[\d.]*(\/|$)/.test(url.pathname)) {
      url.pathname = `${url.pathname.replace(/\/$/, "")}/${version.replace("{project}", this.project)}`;
    }
    return url;
  }
}
