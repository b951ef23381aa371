/** Passwords, certificates and sessions. */
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { start, until } from "../../support/command.js";
import { describeOn } from "../../support/rigs.js";
import { fault } from "../../support/vsphere/front.js";
import { expectEnd, ID, useVCenter } from "./world.js";

describeOn("vsphere", "access to a vCenter", () => {
  const world = useVCenter();
  const { run, destroy, left } = world;

  test("a wrong password is exit 4, is tried once in all, and is not shown", async () => {
    const all = [world.vc, await world.another()];
    const VCenters = all.map(({ entry }) => ({ ...entry, password: "hunter2-wrong" }));
    const result = await destroy({ dir: world.vc.metadata(ID, { VCenters }) }, "--log-level", "debug");
    expect(result).toMatchObject({ code: 4, message: expect.stringContaining("rejected the user") });
    expect(result.stdout + result.stderr).not.toContain("hunter2");
    expect(all[0].front.wrongPasswords + all[1].front.wrongPasswords).toBe(1);
  });

  test("a wrong password whose reply is lost is not sent again", async () => {
    const { vc } = world;
    vc.front.gate = ({ method }) => method === "Login" && "lose";
    expectEnd(await destroy({ dir: vc.metadata(ID, { ...vc.entry, password: "hunter2-wrong" }) }), 3);
    expect(vc.front.wrongPasswords).toBe(1);
  });

  test("a session that only one service turns down is closed too", async () => {
    const { vc } = world;
    vc.front.gate = ({ url }) => url === "/pbm" && fault("NotAuthenticated", "The session is not authenticated.");
    expectEnd(await destroy(await vc.cluster(ID), "--dry-run"), 3);
    expect(vc.front.calls.filter(({ method }) => method === "Logout").length).toBeGreaterThan(1);
  });

  test("a password that changes during the run is tried once, by one of the two services", async () => {
    const { vc } = world;
    const cluster = await vc.cluster(ID);
    let changed = false;
    vc.front.gate = (call) => {
      if (call.method === "PowerOffVM_Task" && !changed) {
        changed = true;
        vc.front.password = "rotated";
        vc.front.sessions.clear();
      }
    };
    expectEnd(await destroy(cluster), 4);
    expect(vc.front.wrongPasswords).toBe(1);
  });

  test("a sweep stops trying a password that changes after its search", async () => {
    const { vc } = world;
    for (const infraID of [ID, "alpha-b4c5d", "alpha-c5d6f"]) await vc.cluster(infraID, { workers: 0 });
    vc.front.gate = ({ method }) => {
      if (method === "Logout") vc.front.password = "rotated";
    };
    const flags = ["--vcenter", vc.host, "--match", "alpha-*", "--older-than", "1ms", "--yes"];
    const result = await run(["sweep", "--platform", "vsphere", ...flags], { env: vc.env });
    expect(result.clusters.map(({ decision }) => decision)).toEqual(["failed", "failed", "failed"]);
    expect(vc.front.wrongPasswords).toBe(1);
  });

  test("sessions that expire again and again are renewed, and no half-read listing counts", async () => {
    const { vc } = world;
    await vc.neighbours();
    await world.settle();
    const cluster = await vc.cluster(ID);
    const seen = new Set<string>();
    vc.front.gate = ({ method, body }) => {
      const what = body.includes('<obj type="VirtualMachine"') && world.writes().length >= 4 ? "disks" : method;
      const expiring = /^(Continue|Destroy_Task|PbmDelete|CnsDelete|DELETE \/tagging\/tag|disks)/.test(what);
      if (expiring && !seen.has(what) && seen.add(what)) vc.front.sessions.clear();
    };
    expectEnd(await destroy(cluster), 0);
    expect([[...seen].sort().join(), await left()]).toEqual([
      "CnsDeleteVolume,ContinueRetrievePropertiesEx,DELETE /tagging/tag,Destroy_Task,PbmDelete,disks",
      [],
    ]);
  });

  test("TLS is verified whatever the variables say, and each usual variable names the CA", async () => {
    const { vc } = world;
    const args = ["destroy", "cluster", "--dir", vc.metadata(ID, vc.entry), "--timeout", "20s"];
    const none = { GOVC_TLS_CA_CERTS: "", GOVC_INSECURE: "true", NODE_TLS_REJECT_UNAUTHORIZED: "0" };
    const stranger = await world.another();
    for (const env of [none, { ...none, SSL_CERT_FILE: stranger.env.SSL_CERT_FILE }])
      expect(await run(args, { env })).toMatchObject({ code: 3, message: expect.stringContaining("SSL_CERT_FILE") });
    const missing = await run(args, { env: { SSL_CERT_FILE: join(vc.dir, "no.pem") } });
    expect(missing).toMatchObject({ code: 2, message: expect.stringContaining("SSL_CERT_FILE") });
    expect(vc.front.calls).toEqual([]);

    const [ca, SSL_CERT_DIR] = [vc.env.SSL_CERT_FILE, join(vc.dir, "certs")];
    mkdirSync(SSL_CERT_DIR);
    copyFileSync(ca, join(SSL_CERT_DIR, "1a2b3c4d.0"));
    for (const env of [{ SSL_CERT_FILE: ca }, { NODE_EXTRA_CA_CERTS: ca }, { SSL_CERT_DIR }])
      expectEnd(await run(args, { env: { ...none, ...env } }), 0);
  });

  test("a run that is cancelled ends its sessions", async () => {
    const { vc } = world;
    const { dir } = await vc.cluster(ID);
    vc.front.seconds = { PowerOffVM_Task: 3 };
    const { child, done } = start(["destroy", "cluster", "--dir", dir], { env: vc.env });
    await until("a task", () => world.writes().length > 0);
    expect(vc.front.sessions.size).toBe(2);
    child.kill("SIGTERM");
    expect([(await done).code, vc.front.sessions.size]).toEqual([143, 0]);
    await vc.front.idle();
  });
});
