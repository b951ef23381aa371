/** The operator's HTTP endpoints: /healthz, /readyz and /metrics. */
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Failure, messageOf } from "../engine/errors.js";

/** Without a host: every interface. */
export interface Address {
  readonly host?: string;
  readonly port: number;
}

export interface Reply {
  readonly status: number;
  readonly body: string;
  readonly contentType?: string;
}

type Route = () => Reply | Promise<Reply>;

/** Listens on each address once, so that two of the lists may share one. */
export async function serve(lists: readonly [Address | undefined, Record<string, Route>][]): Promise<Server[]> {
  const sites = new Map<string, { address: Address; routes: Map<string, Route> }>();
  for (const [address, routes] of lists) {
    if (!address) continue;
    const name = `${address.host ?? ""}:${address.port}`;
    sites.set(name, { address, routes: new Map([...(sites.get(name)?.routes ?? []), ...Object.entries(routes)]) });
  }
  const servers: Server[] = [];
  for (const [name, { address, routes }] of sites) {
    const server = createServer((request, response) => {
      void answer(routes.get(request.url?.split("?")[0] ?? "")).then(({ status, body, contentType }) =>
        response.writeHead(status, { "content-type": contentType ?? "text/plain; charset=utf-8" }).end(body),
      );
    });
    await once(server.unref().listen(address), "listening").catch((error: unknown) => {
      throw new Failure("InvalidInput", `Cannot listen on ${name}: ${messageOf(error)}. 0 turns an address off.`);
    });
    servers.push(server);
  }
  return servers;
}

async function answer(route: Route | undefined): Promise<Reply> {
  try {
    return route ? await route() : { status: 404, body: "not found\n" };
  } catch (error) {
    return { status: 500, body: `${messageOf(error)}\n` };
  }
}
