/** The package publishes every type in this file. */
import type { Tags } from "../../engine/model.js";
import type { ClusterNames } from "./names.js";

export interface AwsTarget extends ClusterNames {
  readonly platform: "aws";
  readonly region: string;
  /** A resource is the cluster's if it carries all the pairs of any one of these. */
  readonly identifiers: readonly Tags[];
  /** `<clusterName>.<baseDomain>`, in lower case and with no final dot. */
  readonly clusterDomain?: string;
  /** The role through which a private zone in another account is reached. */
  readonly hostedZoneRole?: string;
  readonly serviceEndpoints?: readonly { readonly name: string; readonly url: string }[];
}

export interface OpenStackTarget extends ClusterNames {
  readonly platform: "openstack";
  /** The entry in clouds.yaml. */
  readonly cloud: string;
  /** A resource is the cluster's if it carries all the pairs of any one of these. */
  readonly identifiers: readonly Tags[];
}

export interface LibvirtTarget extends ClusterNames {
  readonly platform: "libvirt";
  readonly uri: string;
}

export interface VSphereTarget extends ClusterNames {
  readonly platform: "vsphere";
  /** Each is a host name, with its port if that is not 443. */
  readonly vCenters: readonly string[];
}

export interface AzureTarget extends ClusterNames {
  readonly platform: "azure";
  /** Default the first. */
  readonly cloudName?: "AzurePublicCloud" | "AzureUSGovernmentCloud" | "AzureChinaCloud";
  /** It is refused, since Azure Stack Hub is not supported. */
  readonly armEndpoint?: undefined;
  /** A resource is the cluster's if it carries all the pairs of any one of these. */
  readonly identifiers: readonly Tags[];
  /** The run is refused if another group has the cluster's tag in place of this one. */
  readonly resourceGroupName?: string;
  /** The group of the public zone. */
  readonly baseDomainResourceGroupName?: string;
}

export interface GcpTarget extends ClusterNames {
  readonly platform: "gcp";
  /** Default: that of the credentials. */
  readonly projectID?: string;
  /** It narrows nothing: every region is searched. */
  readonly region?: string;
  /** The host project of a shared VPC. */
  readonly networkProjectID?: string;
  readonly privateZoneProjectID?: string;
  /** In lower case, and with no final dot. */
  readonly privateZoneDomain?: string;
  /** With `Unmanaged`, no firewall rule is read or deleted. */
  readonly firewallRulesManagement?: "Managed" | "Unmanaged";
  /** A Private Service Connect endpoint. It is used only if `clusterUseOnly` is false. */
  readonly endpoint?: { readonly name: string; readonly clusterUseOnly?: boolean };
  /** The `--name` that ccoctl was given. What that made then goes too. */
  readonly ccoctlName?: string;
}

/** One cluster in one cloud. */
export type Target = AwsTarget | OpenStackTarget | LibvirtTarget | VSphereTarget | AzureTarget | GcpTarget;

/** A place in a cloud, with no cluster named. */
export type Site =
  | Pick<AwsTarget, "platform" | "region">
  | Pick<OpenStackTarget, "platform" | "cloud">
  | Pick<LibvirtTarget, "platform" | "uri">
  | Pick<VSphereTarget, "platform" | "vCenters">
  | Pick<AzureTarget, "platform" | "cloudName">
  | Pick<GcpTarget, "platform" | "projectID">;
