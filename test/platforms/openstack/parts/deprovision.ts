import { afterAll, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { startKube } from "../../../support/kube.js";
import {
  condition,
  DEPROVISIONS,
  deprovision as request,
  secret,
  startOperator,
  untilStatus,
} from "../../../support/operator.js";
import { certificate } from "../support/certificate.js";
import { startProxy } from "../support/proxy.js";

export function deprovision(world) {
  let kube, operator, secure;
  afterAll(async () => {
    secure?.stop();
    await operator?.stop();
    await kube?.stop();
  });

  test("destroys a cluster over TLS with Hive's Secrets, and refuses one that names a local file", async () => {
    const { cloud, make, ID } = world;
    const tls = certificate();
    const seeded = make.routedNetwork().then(async ({ network }) => make.server("master-0", { networks: [network] }));
    [kube, secure] = await Promise.all([startKube(), startProxy(cloud.serve, tls), seeded]);
    operator = await startOperator(await kube.install());

    const { password, ...auth } = cloud.password;
    const credentials = (cacert) =>
      secret("default", "cloud", {
        "clouds.yaml": cloud.cloudsYaml(auth, { cacert }, secure.url),
        "secure.yaml": stringify({ clouds: { openstack: { auth: { password } } } }),
      });
    const openstack = {
      cloud: "openstack",
      credentialsSecretRef: { name: "cloud" },
      certificatesSecretRef: { name: "ca" },
    };
    await kube.apply(
      credentials(`${world.dir}/metadata.json`),
      secret("default", "ca", { "ca.crt": tls.cert }),
      request("default", "demo", { infraID: ID, platform: { openstack } }),
    );
    const refused = await untilStatus(kube, "default", "demo", ({ phase }) => phase === "Blocked");
    expect(condition(refused, "Degraded")).toMatchObject({
      reason: "Refused",
      message: expect.stringContaining("cacert"),
    });
    expect(secure.calls).toEqual([]);

    await kube.apply(credentials("/etc/openstack-ca/ca.crt"));
    await kube.kubectl("wait", "--for=condition=Completed", "--timeout=300s", "-n", "default", `${DEPROVISIONS}/demo`);
    expect(await cloud.inventory()).toEqual(world.before);
    const done = await kube.get(DEPROVISIONS, "demo", "-n", "default");
    expect(done.status).toMatchObject({
      target: { account: cloud.demo.project },
      progress: { deleted: 6, remaining: 0 },
    });
    expect(JSON.stringify(done) + operator.log()).not.toContain(password);
  });
}
