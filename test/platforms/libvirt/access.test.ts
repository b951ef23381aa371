import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { destroy } from "../../../src/operations/destroy/index.js";
import { teardown } from "../../support/command.js";
import { Libvirt } from "../../support/libvirt.js";
import { describeOn } from "../../support/rigs.js";
import { sshProxy, tcpProxy, tlsProxy } from "./proxy.js";

describeOn("libvirt", "reaching libvirt", () => {
  let host;
  let others;
  let proxies;
  /** A program that leaves a file behind if anything runs it. */
  let trap;

  /** URIs are written with $SOCKET, $TRAP, $DIR, $TCP, $TLS and $SSH, so that each leads only to this rig. */
  const expand = (uri) =>
    uri.replace(/\$([A-Z]+)/g, (_, name) => {
      return { SOCKET: host.socket, TRAP: trap, DIR: host.dir }[name] ?? proxies[name.toLowerCase()].address;
    });
  async function run(uri, access, options) {
    const calls = [];
    const onEvent = (event) => event.type === "call" && calls.push(event);
    const target = { platform: "libvirt", infraID: "test1", uri: expand(uri) };
    return { ...(await destroy(target, { access, onEvent, ...options })), calls };
  }

  beforeAll(async () => {
    host = new Libvirt();
    host.domain("test10-master-0");
    others = host.inventory();
    proxies = { tcp: await tcpProxy(host), tls: await tlsProxy(host), ssh: await sshProxy(host) };
    trap = join(host.dir, "trap");
    writeFileSync(trap, `#!/bin/sh\ntouch ${trap}.ran\n`, { mode: 0o755 });
  });
  afterAll(() => {
    for (const proxy of Object.values(proxies ?? {})) proxy.stop();
    host?.stop();
  });

  describe("for a tenant", () => {
    const asSaved = (secret) =>
      Object.fromEntries(Object.entries(secret).map(([key, text]) => [key, text.trim().replaceAll("\n", "\r\n")]));
    const libvirtNames = (secret) => ({
      "cacert.pem": secret["ca.crt"],
      "clientcert.pem": secret["tls.crt"],
      "clientkey.pem": secret["tls.key"],
    });

    test.each([
      ["qemu:///system?socket=$SOCKET", () => ({ ambient: true })],
      ["qemu+tcp://$TCP/system", () => ({ ambient: true })],
      ["qemu+tls://$TLS/system", () => ({ ambient: false, secret: proxies.tls.secret })],
      ["qemu://$TLS/system", () => ({ ambient: false, secret: libvirtNames(proxies.tls.secret) })],
      ["qemu+ssh://core@$SSH/system", () => ({ ambient: false, secret: asSaved(proxies.ssh.secret) })],
      [
        "qemu+ssh://core@$SSH/system?no_verify=1&no_tty=1",
        () => ({ ambient: false, secret: { "ssh-privatekey": proxies.ssh.secret["ssh-privatekey"] } }),
      ],
    ])("%s destroys the cluster, and leaves no key on disk", async (uri, access) => {
      host.domain("test1-master-0");
      const folders = () => readdirSync(tmpdir()).filter((name) => name.startsWith("teardown-libvirt-"));
      const keyFolders = new Set();
      const before = folders();
      const approve = async () => folders().forEach((name) => before.includes(name) || keyFolders.add(name));
      const { outcome, message } = await run(host.asUser(uri), access(), { approve });
      expect([outcome, message, host.inventory()]).toEqual(["Completed", "1 resource deleted.", others]);
      expect([...keyFolders].some((name) => !folders().includes(name))).toBe(true);
    });

    test.each(["qemu:///system?socket=$SOCKET", "qemu+unix:///system?socket=$SOCKET", "qemu+tcp://$TCP/system"])(
      "%s needs the operator's permission, whatever the Secret holds",
      async (uri) => {
        const { outcome, message, calls } = await run(uri, { ambient: false, secret: proxies.tls.secret });
        expect([outcome, message, calls]).toEqual(["Refused", expect.stringContaining("--ambient-credentials"), []]);
      },
    );

    test.each([
      ["qemu+ext:///system?command=$TRAP", "command"],
      ["qemu+ssh://$SSH/system?command=$TRAP", "command"],
      ["qemu+ssh://$SSH/system?no_tty=1;%43ommand=$TRAP", "command"],
      ["qemu+ssh://$SSH/system?netcat=$TRAP", "command"],
      ["qemu+ssh://$SSH/system?keyfile=$DIR/user", "keyfile"],
      ["qemu+ssh://$SSH/system?no_tty=1;keyfile=$DIR/user", "no_tty"],
      ["qemu+libssh://$SSH/system?known_hosts=$DIR/host.pub", "known_hosts"],
      ["qemu+libssh2://$SSH/system?sshauth=agent", "sshauth"],
      ["qemu+ssh://$SSH/system?socket=/a%20b", "socket"],
      ["qemu+tls://$TLS/system?pkipath=$DIR", "pkipath"],
      ["qemu+tcp://$TCP/system?authfile=$DIR/user", "authfile"],
      ["qemu+tcp://$TCP/system?name=test://$DIR/1.xml", "name"],
      ["qemu+unix://$TCP/system?socket=$SOCKET", "must be"],
      ["qemu+ssh://-l@$SSH/system", "must be"],
      ["qemu:///embed?root=$DIR/embedded", "must be"],
      ["test://$DIR/1.xml", "must be"],
    ])("%s is refused before any call, even from an allowed namespace", async (uri, cause) => {
      const secret = { ...proxies.ssh.secret, ...proxies.tls.secret };
      const { outcome, message, calls } = await run(uri, { ambient: true, secret });
      expect([outcome, message, calls]).toEqual(["Refused", expect.stringContaining(cause), []]);
      expect(existsSync(`${trap}.ran`)).toBe(false);
    });

    test.each([
      ["ssh", "no key", () => undefined, "ssh-privatekey"],
      ["ssh", "no known host", ({ secret }) => ({ ...secret, known_hosts: " " }), "known_hosts"],
      ["ssh", "another key", ({ secret, stranger }) => ({ ...stranger, known_hosts: secret.known_hosts }), "auth"],
      ["ssh", "a damaged key", ({ secret }) => ({ ...secret, "ssh-privatekey": "hunter2" }), "key"],
      ["ssh", "another host key", ({ secret, stranger }) => ({ ...secret, known_hosts: stranger.known_hosts }), "key"],
      ["tls", "no certificate", () => undefined, "ca.crt or cacert.pem"],
      ["tls", "another authority", ({ stranger }) => stranger, "certificate"],
      ["tls", "a damaged key", ({ secret }) => ({ ...secret, "tls.key": "hunter2" }), "key"],
    ])("%s with %s fails to authenticate, and says why without the secret", async (transport, _, secretOf, cause) => {
      const uri = `qemu+${transport}://$${transport.toUpperCase()}/system`;
      const { outcome, message } = await run(uri, { ambient: true, secret: secretOf(proxies[transport]) });
      expect([outcome, message]).toEqual(["AuthenticationFailed", expect.stringMatching(new RegExp(cause, "i"))]);
      expect(message).not.toMatch(/hunter2|BEGIN/);
    });
  });

  describe("on the command line", () => {
    const command = (uri, env) =>
      teardown(["destroy", "cluster", "--dir", host.metadata("test1", { uri: expand(uri) }), "--output", "json"], {
        env,
      });

    test("a URI may name the user's own key files", async () => {
      writeFileSync(join(host.dir, "known"), proxies.ssh.secret.known_hosts);
      const uri = "qemu+libssh://core@$SSH/system?sshauth=privkey&keyfile=$DIR/user&known_hosts=$DIR/known";
      expect((await command(host.asUser(uri))).report.outcome).toBe("NothingFound");
    });

    test("a metadata.json cannot run a command", async () => {
      const { code } = await command("qemu+ext:///system?command=$TRAP");
      expect([code, existsSync(`${trap}.ran`)]).toEqual([5, false]);
    });

    test("dropped connections are made again", async () => {
      host.domain("test1-master-0");
      proxies.tcp.drops = 2;
      const { code } = await command(host.asUser("qemu+tcp://$TCP/system"), { LANGUAGE: "de", VIRSH_DEBUG: "0" });
      expect([code, host.inventory()]).toEqual([0, others]);
    });

    test("a daemon that is not there is named, and is no success", async () => {
      const { code, report } = await command("qemu+unix:///system?socket=$DIR/no-socket");
      expect([code, report.message]).toEqual([3, expect.stringMatching(/^Cannot reach libvirt at .*No such file/)]);
    });

    test("without virsh it says what to install", async () => {
      mkdirSync(join(host.dir, "empty"));
      const { code, report } = await command(host.uri, { PATH: join(host.dir, "empty") });
      expect([code, report.message]).toEqual([1, expect.stringContaining("Install libvirt-clients")]);
    });
  });
});
