/** Signs in, and finds the project. */
import * as z from "zod";
import { CloudError, clauseOf, Failure, isClass } from "../../../engine/errors.js";
import { remember } from "../../../engine/lists.js";
import { RateLimit } from "../../../engine/rate-limit.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Access } from "../../shared/connection.js";
import type { GcpTarget } from "../../shared/targets.js";
import { Wire } from "../../shared/wire.js";
import { PROJECT_ID } from "../definition.js";
import { Api, type ServiceName } from "./api.js";
import { credentialsOf, PUBLIC_UNIVERSE } from "./credentials.js";
import { Identity } from "./tokens.js";

const PROJECT = z.object({ name: z.string(), state: z.string() });

export interface Session {
  readonly api: Api;
  readonly project: string;
  readonly number: string;
  /** The email of the service account that calls. */
  readonly caller?: string;
}

/** Quotas count for each API in each project, so the runs of one process share these. Objects have none. */
const budgets = new Map<string, RateLimit>();
const budgetOf = (project: string, service: ServiceName): RateLimit =>
  remember(budgets, `${project} ${service}`, () =>
    service === "storage" ? new RateLimit(1000, 500) : new RateLimit(600, 20),
  );

export async function openSession(
  { projectID, endpoint }: GcpTarget,
  runtime: Runtime,
  access?: Access,
): Promise<Session> {
  const gateway = endpoint?.clusterUseOnly === false ? endpoint.name : undefined;
  if (gateway && access && !access.secret)
    throw new Failure(
      "Refused",
      "This process's own identity is not sent to an endpoint that a request names. Nothing was changed.",
    );
  const [credentials, wire] = [
    await credentialsOf(access, runtime.signal),
    new Wire(runtime, ["x-guploader-uploadid"]),
  ];
  const named = projectID ?? credentials.json?.project_id;
  const unknown = new Failure(
    "InvalidInput",
    `No project is named, and ${credentials.source} has no valid one. Give the project's ID.`,
  );
  if (access && !named) throw unknown;
  const identity = new Identity(wire, credentials, named);
  const { universe, project = "" } = await identity.home();
  if (!PROJECT_ID.test(project)) throw unknown;
  const hostOf = (service: ServiceName): string =>
    gateway && universe === PUBLIC_UNIVERSE ? `${service}-${gateway}.p.${universe}` : `${service}.${universe}`;
  const api = new Api(wire, identity, hostOf, (service) => budgetOf(project, service));

  const { name, state } = await api
    .send({ id: "cloudresourcemanager.projects.get", path: `projects/${project}` }, PROJECT)
    .catch((error: unknown) => {
      if (!isClass(error, "denied", "gone")) throw error;
      throw new CloudError(
        "denied",
        `The project ${project} does not exist, or ${credentials.source} may not read it: ${clauseOf(error)}.`,
      );
    });
  if (state !== "ACTIVE")
    throw new Failure(
      "Refused",
      `The project ${project} is ${state}, so its lists cannot be trusted. Nothing was changed.`,
    );
  return { api, project, number: name.replace("projects/", ""), caller: await identity.email() };
}
