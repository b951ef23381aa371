import { expect, test } from "@jest/globals";

export function credentials(world) {
  const destroyAs = (auth, ...flags) => world.cloud.run(["destroy", "cluster", "--dir", world.dir, ...flags], auth);

  test("a wrong password exits 4 after one call, and is not shown", async () => {
    const { code, stdout, stderr } = await destroyAs(
      { ...world.cloud.password, password: "hunter2" },
      "--log-level",
      "debug",
    );
    expect(code).toBe(4);
    expect(stdout + stderr).not.toContain("hunter2");
    expect(world.cloud.proxy.calls).toHaveLength(1);
  });

  test("a token, and an application credential by ID or by name, lead to the same project", async () => {
    const { demo, password } = world.cloud;
    const path = `users/${demo.user}/application_credentials`;
    const { id, secret } = (await demo.keystone("POST", path, { application_credential: { name: "ci" } }))
      .application_credential;
    const { password: _, ...user } = password;
    const byID = { application_credential_id: id, application_credential_secret: secret };
    const byName = { ...user, application_credential_name: "ci", application_credential_secret: secret };
    for (const auth of [{ token: demo.token }, { token: demo.token, project_id: demo.project }, byID, byName]) {
      // The refusal comes before any listing.
      const { report } = await destroyAs(auth, "--expect-account", "another");
      expect(report).toMatchObject({ outcome: "Refused", target: { account: demo.project } });
    }
    await demo.keystone("DELETE", `${path}/${id}`);
    expect((await destroyAs(byID)).code).toBe(4);
  });

  test("a token that stops working in the middle of a run is renewed, even inside a bulk deletion", async () => {
    const { cloud, make } = world;
    await Promise.all([make.image("rhcos"), make.container("image-registry", ["a", "b"])]);
    const revoked = new Set();
    cloud.proxy.intercept = async ({ service, method, headers }) => {
      if (service === "identity" || method === "GET" || revoked.has(service)) return;
      revoked.add(service);
      await cloud.admin.keystone("DELETE", "auth/tokens", undefined, { "x-subject-token": headers["x-auth-token"] });
    };
    expect((await world.destroy()).code).toBe(0);
    expect(cloud.proxy.calls.filter(({ status }) => status === 401)).not.toEqual([]);
    expect(await cloud.inventory()).toEqual(world.before);
  });
}
