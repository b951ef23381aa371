import { startProxy } from "./proxy.js";

export const PROJECT = "0a1b2c";
const ok = (body, headers) => ({ status: 200, headers, body });

/**
 * A Keystone that accepts anything, for what the real services cannot be made to do. Its catalog has the keys of
 * `stub.services`, whose values answer their requests, unless `stub.catalog` is set.
 */
export async function startStub(tls) {
  let issued = 0;
  const stub = await startProxy((call) => {
    if (call.service !== "identity") return stub.services[call.service]?.(call) ?? { status: 404 };
    const at = (type) => [{ interface: "public", region_id: "one", url: `${stub.url}/${type}` }];
    const catalog = stub.catalog ?? Object.keys(stub.services).map((type) => ({ type, endpoints: at(type) }));
    const times = { issued_at: new Date(0), expires_at: new Date(stub.lifetimeMs) };
    return ok(
      { token: { project: { id: PROJECT, name: "demo" }, catalog, ...times } },
      { "x-subject-token": `token-${++issued}` },
    );
  }, tls);
  stub.clear = () => {
    stub.reset();
    Object.assign(stub, { services: { image: () => ok({ images: [] }) }, catalog: undefined, lifetimeMs: 3_600_000 });
  };
  stub.clear();
  stub.auth = { auth_url: `${stub.url}/identity`, username: "demo", password: "s3cret", project_name: "demo" };
  return stub;
}
