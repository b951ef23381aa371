/** Google's hosts. Each request and each reply is held against the discovery documents. */
import { Hosts } from "../hosts.js";
import { identify, SERVICES } from "./discovery.js";
import { failure, notFound, status } from "./replies.js";

export const SOVEREIGN = "apis-berlin-build0.goog";
const READS = /\.(get|list|aggregatedList|listInstances|getIamPolicy|testIamPermissions|wait)$/;
const ALIASES = [
  [/^cloudresourcemanager\.(projects\.\w+)$/, "resourcemanager.$1"],
  [/^(file|iam)\.projects\.(locations\.)?(workloadIdentityPools)\.operations\.get$/, "$1.$3.get"],
  [/^(file|iam)\.projects\.(locations\.)?/, "$1."],
  [/^compute\.regionDisks/, "compute.disks"],
  [/\.(aggregatedList|listInstances)$/, ".list"],
  [/\.(patch|removeInstances)$/, ".update"],
];
/** The permission that a method needs. */
const permissionOf = (id) => ALIASES.reduce((name, [from, to]) => name.replace(from, to), id);

export class Server extends Hosts {
  universe = "googleapis.com";
  /** What was not as the documents say. */
  faults = [];

  constructor(
    dir,
    private readonly cloud,
  ) {
    super(dir, ["*.googleapis.com", "*.p.googleapis.com", `*.${SOVEREIGN}`]);
  }

  describe(call) {
    [call.service] = call.url.host.split(/[.-]/);
    if (!SERVICES.includes(call.service)) return;
    Object.assign(call, identify(call.service, call));
    call.write = !READS.test(call.id);
    this.faults.push(...call.faults.map((fault) => `${call.id}: ${fault}`));
  }

  route(call) {
    const { cloud } = this;
    const { iam } = cloud;
    const { id, url, service } = call;
    if (!url.host.endsWith(`.${this.universe}`)) return notFound(url.host);
    if (service === "oauth2") return iam.token(call);
    if (call.faults.length > 0) return failure(400, "invalid", call.faults.join("; "));
    const token = call.headers.authorization?.replace(/^Bearer /, "");
    const who = this.universe === SOVEREIGN ? iam.signerOf(token) : iam.tokens.get(token);
    if (who !== "user" && !iam.accounts.has(who))
      return status(401, "UNAUTHENTICATED", "Request had invalid authentication credentials.");
    const project =
      call.params.project ??
      call.params.projectsId ??
      call.params.resource ??
      url.searchParams.get("project") ??
      cloud.storage.buckets.get(call.params.bucket)?.project;
    if (project && !cloud.projects.has(project))
      return service === "compute"
        ? notFound(`projects/${project}`)
        : status(403, "PERMISSION_DENIED", `Permission denied on resource project ${project}.`);
    if (cloud.disabled.has(service)) {
      const details = [
        {
          "@type": "type.googleapis.com/google.rpc.ErrorInfo",
          reason: "SERVICE_DISABLED",
          metadata: { service: url.host },
        },
      ];
      return failure(
        403,
        "accessNotConfigured",
        `This API has not been used in project 815162342 before or it is disabled.`,
        { status: "PERMISSION_DENIED", details },
      );
    }
    const permission = permissionOf(id);
    if (!id.endsWith("testIamPermissions") && !cloud.allows(permission, project))
      return failure(403, "forbidden", `Required '${permission}' permission for 'projects/${project}'`);
    const reply = { ...cloud, file: cloud.filestore, cloudresourcemanager: iam }[service].serve(call);
    if (reply.status === 200) this.faults.push(...call.check(reply.body).map((fault) => `${id}: ${fault}`));
    return reply;
  }
}
