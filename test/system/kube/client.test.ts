import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { Cache } from "../../../src/kube/cache.js";
import { KubeClient } from "../../../src/kube/client.js";
import { openKubeConfig } from "../../../src/kube/config.js";
import { findType } from "../../../src/kube/discovery.js";
import { EventRecorder } from "../../../src/kube/events.js";
import { setFinalizer } from "../../../src/kube/finalizers.js";
import { acquireLease } from "../../../src/kube/lease.js";
import { CONFIG_MAPS, LEASES, SECRETS } from "../../../src/kube/objects.js";
import { until } from "../../support/command.js";
import { startKube } from "../../support/kube.js";

const WIDGETS = { apiVersion: "example.com/v1", kind: "Widget", plural: "widgets", namespaced: true };
const named = (name) => ({ namespace: "default", name });
let kube, client;
const cleanups = [];

beforeAll(async () => {
  kube = await startKube();
  client = KubeClient.from(await openKubeConfig(kube.kubeconfig));
});
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));
afterAll(() => {
  client?.close();
  return kube?.stop();
});

function saved(name, content) {
  writeFileSync(join(kube.dir, name), content);
  return join(kube.dir, name);
}

async function clientWith(edit) {
  const edited = KubeClient.from(await openKubeConfig(saved("edited", edit(readFileSync(kube.kubeconfig, "utf8")))));
  cleanups.push(() => edited.close());
  return edited;
}

/** A client whose connections pass a relay that can go silent, as a dead route does. */
async function relayed() {
  const { port } = new URL(client.server);
  const sockets = [];
  const relay = { open: true, onConnect() {}, silence: () => sockets.forEach((socket) => socket.unpipe()) };
  const server = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    relay.onConnect();
    if (relay.open) near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  cleanups.push(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { relay, client: await clientWith((text) => text.replace(`:${port}`, `:${server.address().port}`)) };
}

function testSignal() {
  const controller = new AbortController();
  cleanups.push(() => controller.abort());
  return controller.signal;
}

describe("the client", () => {
  test("lists in pages, by selector, and without data when asked for metadata", async () => {
    for (const name of ["a", "b", "c", "other"]) {
      const labels = { set: name === "other" ? "no" : "yes" };
      await client.create(SECRETS, { metadata: { ...named(name), labels }, stringData: { key: "é" } });
    }
    const options = { namespace: "default", labelSelector: "set=yes", pageSize: 2 };
    const whole = await client.list(SECRETS, options);
    expect(whole.map((secret) => [secret.kind, secret.metadata.name, secret.data.key])).toEqual([
      ["Secret", "a", "w6k="],
      ["Secret", "b", "w6k="],
      ["Secret", "c", "w6k="],
    ]);
    const bare = await client.list(SECRETS, { ...options, metadataOnly: true });
    expect(bare.map((secret) => secret.data)).toEqual([undefined, undefined, undefined]);
  });

  test("spares an object that was made again under the same name", async () => {
    const first = await client.create(CONFIG_MAPS, { metadata: named("twice") });
    await client.delete(CONFIG_MAPS, named("twice"), { uid: first.metadata.uid });
    await client.create(CONFIG_MAPS, { metadata: named("twice") });
    await expect(client.delete(CONFIG_MAPS, named("twice"), { uid: first.metadata.uid })).rejects.toMatchObject({
      status: 409,
    });
    expect(await kube.get("configmap", "twice")).toBeDefined();
  });

  test.each(["", ".", "..", "a/..", "%2e%2e"])(
    "refuses the name %j, which could address more than one object",
    async (name) => {
      await expect(client.delete(CONFIG_MAPS, named(name))).rejects.toThrow("is not the name of a Kubernetes object");
    },
  );

  test("sorts failures into the engine's classes", async () => {
    const classOf = (from) => from.get(SECRETS, named("absent")).catch((error) => error.errorClass);
    const nobody = KubeClient.from(await openKubeConfig(await kube.kubeconfigOf("default", "default")));
    cleanups.push(() => nobody.close());
    expect(await classOf(client)).toBe("gone");
    expect(await classOf(nobody)).toBe("denied");
    expect(await classOf(await clientWith((text) => text.replace(/token: .*/, "token: wrong")))).toBe("badCredentials");
    expect(await classOf(await clientWith((text) => text.replace(/certificate-authority-data.*/, "")))).toBe("fatal");
    const silent = await relayed();
    silent.relay.open = false;
    await expect(silent.client.list(CONFIG_MAPS, { timeoutMs: 200 })).rejects.toMatchObject({
      errorClass: "transient",
      code: "Timeout",
    });
  });

  test("drops a write whose right lapsed while its connection was opening", async () => {
    const { relay, client: slow } = await relayed();
    let lapsed = false;
    relay.onConnect = () => (lapsed = true);
    const guarded = slow.guarded(() => {
      if (lapsed) throw new Error("lapsed");
    });
    await expect(guarded.create(CONFIG_MAPS, { metadata: named("late") })).rejects.toThrow("lapsed");
    expect(await guarded.find(CONFIG_MAPS, named("late"))).toBeUndefined();
  });

  test("finds a kind by group, and tells an absent type from a served one", async () => {
    expect(await findType(client, "apps", "DaemonSet")).toMatchObject({ apiVersion: "apps/v1", plural: "daemonsets" });
    expect(await findType(client, "absent.example.com", "Thing")).toBeUndefined();
  });

  test("never loses a finalizer that was added meanwhile", async () => {
    const stale = await client.create(CONFIG_MAPS, { metadata: { ...named("held"), finalizers: ["a.dev/ours"] } });
    const fresh = await setFinalizer(client, CONFIG_MAPS, stale, "b.dev/theirs", true);
    await expect(setFinalizer(client, CONFIG_MAPS, stale, "a.dev/ours", false)).rejects.toMatchObject({ status: 409 });
    expect((await setFinalizer(client, CONFIG_MAPS, fresh, "a.dev/ours", false)).metadata.finalizers).toEqual([
      "b.dev/theirs",
    ]);
  });

  test("counts a repeated event rather than making another", async () => {
    const subject = await client.create(CONFIG_MAPS, { metadata: named("noisy") });
    const errors = [];
    const recorder = new EventRecorder(client, (error) => errors.push(error));
    for (const message of ["same", "same", "same", "other"])
      await recorder.record(subject, "Warning", "Tried", message);
    const { items } = await kube.get("events", "--field-selector=involvedObject.name=noisy");
    expect(Object.fromEntries(items.map((event) => [event.message, event.count]))).toEqual({ same: 3, other: 1 });
    expect(errors).toEqual([]);
  });
});

describe("a kubeconfig", () => {
  test("is read when saved as UTF-16 with CRLF", async () => {
    const windows = await clientWith((text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
    expect(await windows.list(CONFIG_MAPS)).not.toEqual([]);
  });

  test("that is broken is refused by name, without quoting its token", async () => {
    const file = saved("broken", "users:\n- user:\n    token: hunter2\n   name: [");
    await expect(openKubeConfig(file)).rejects.toThrow(`${file} cannot be read as a kubeconfig`);
    await expect(openKubeConfig(file)).rejects.not.toThrow("hunter2");
    await expect(openKubeConfig(saved("alias", "token: *hunter2"))).rejects.toThrow(/line 1 \(unidentified alias\)\.$/);
    await expect(openKubeConfig("/dev/zero")).rejects.toThrow("larger than 32 MiB");
    await expect(openKubeConfig(saved("empty", ""))).rejects.toThrow("no current-context is set");
    await expect(openKubeConfig(kube.kubeconfig, "typo")).rejects.toThrow('the context "typo"');
  });
});

describe("the cache", () => {
  test("learns what happened behind a connection that went silent", async () => {
    const { relay, client: remote } = await relayed();
    const labels = { watched: "yes" };
    const cache = new Cache(remote, CONFIG_MAPS, { labelSelector: "watched", watchSeconds: 3, metadataOnly: true });
    void cache.run(testSignal());
    await cache.synced;
    await client.create(CONFIG_MAPS, { metadata: { ...named("old"), labels } });
    await until("the watch", () => cache.get("default/old"));
    relay.silence();
    await client.delete(CONFIG_MAPS, named("old"));
    await client.create(CONFIG_MAPS, { metadata: { ...named("new"), labels } });
    await until("the changes", () => cache.get("default/new") && !cache.get("default/old"));
    expect(cache.values()).toHaveLength(1);
  });

  test("is empty while its type is not served, and fills once it is", async () => {
    const changes = [];
    const cache = new Cache(client, WIDGETS, { onChange: (key) => changes.push(key) });
    void cache.run(testSignal());
    await cache.synced;
    const version = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
    await kube.apply({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "widgets.example.com" },
      spec: {
        group: "example.com",
        scope: "Namespaced",
        names: { kind: "Widget", plural: "widgets" },
        versions: [version],
      },
    });
    await until("the type", () => client.create(WIDGETS, { metadata: named("w") }).catch(() => undefined));
    await until("the object", () => changes.length > 0);
    expect(changes).toEqual(["default/w"]);
  });
});

describe("the Lease", () => {
  const campaign = async (name, from = client, more = {}) => {
    const leadership = await acquireLease(from, { ...named(name), durationMs: 4000, signal: testSignal(), ...more });
    cleanups.push(() => leadership.release());
    return leadership;
  };

  test("is waited for during its holder's whole duration, whatever the holder's clock says", async () => {
    const spec = { holderIdentity: "slow-clock", leaseDurationSeconds: 2, renewTime: "2001-01-01T00:00:00.000000Z" };
    await client.create(LEASES, { metadata: named("skew"), spec });
    const began = performance.now();
    const { identity } = await campaign("skew");
    expect(performance.now() - began).toBeGreaterThan(2000);
    expect((await kube.get("lease", "skew")).spec).toMatchObject({ holderIdentity: identity, leaseTransitions: 1 });
  });

  test("is given up by a leader that is cut off, before the next one starts", async () => {
    const { relay, client: remote } = await relayed();
    const first = await campaign("cut", remote);
    const second = campaign("cut");
    relay.open = false;
    relay.silence();
    await second;
    expect(first.signal.reason?.message).toContain("was not renewed in time");
    await expect(first.client.create(CONFIG_MAPS, { metadata: named("cut") })).rejects.toThrow("not renewed");
  });

  test("stops guarding at its deadline even if no timer has fired", async () => {
    let now = 0;
    const { guard } = await campaign("frozen", client, {
      clock: { now: () => now, after: () => () => {}, random: () => 0 },
    });
    now = 2600;
    guard();
    now = 2700;
    expect(guard).toThrow("was not renewed in time");
  });

  test("passes on at once when released, and not because somebody deleted it", async () => {
    const first = await campaign("handover", client, { durationMs: 3_600_000 });
    let seen, second;
    void campaign("handover", client, { onHolder: (holder) => (seen = holder) }).then((won) => (second = won));
    await until("the standby", () => seen);
    const { spec } = await client.get(LEASES, named("handover"));
    await client.delete(LEASES, named("handover"));
    await new Promise((resolve) => setTimeout(resolve, 1500));
    expect([seen, second]).toEqual([first.identity, undefined]);
    await client.create(LEASES, { metadata: named("handover"), spec });
    await first.release();
    expect(first.guard).toThrow("given up");
    await until("the handover", () => second);
  });
});
