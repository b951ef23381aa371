/** The ways into a rig from the network. Each listens on loopback and leads to the rig's socket. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { ROOT } from "../../support/command.js";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${server.address().port}`, stop: () => server.close() };
}

function forward(client, host) {
  const daemon = net.connect(host.socket);
  client.setNoDelay().pipe(daemon).pipe(client);
  for (const end of [client, daemon]) end.on("error", () => {}).on("close", () => [client, daemon].map((s) => s.end()));
}

/** While `drops` is above zero, a connection is cut instead. */
export async function tcpProxy(host) {
  const proxy = { drops: 0 };
  const server = net.createServer((client) => (proxy.drops-- > 0 ? client.destroy() : forward(client, host)));
  return Object.assign(proxy, await listen(server));
}

/** `secret` is let in. `stranger` has a client certificate from another authority. */
export async function tlsProxy(host) {
  const read = (file) => readFileSync(join(host.dir, file), "utf8");
  function issue(name, signer, ...extensions) {
    const flags = `-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout ${name}.key -out ${name}.crt`;
    const leaf = signer ? ` -CA ${signer}.crt -CAkey ${signer}.key -addext basicConstraints=CA:FALSE` : "";
    const args = `req ${flags} -subj /CN=${name}${leaf}`.split(" ");
    execFileSync("openssl", [...args, ...extensions], { cwd: host.dir, stdio: "pipe" });
    return { "ca.crt": read(`${signer ?? name}.crt`), "tls.crt": read(`${name}.crt`), "tls.key": read(`${name}.key`) };
  }
  for (const authority of ["ca", "other-ca"]) issue(authority);
  const own = issue("server", "ca", "-addext", "subjectAltName=IP:127.0.0.1");
  const options = { ca: own["ca.crt"], cert: own["tls.crt"], key: own["tls.key"], requestCert: true };
  const server = tls.createServer(options, (client) => {
    client.write(Buffer.of(1)); // libvirtd's word that it accepts the certificate
    forward(client, host);
  });
  return { ...(await listen(server)), secret: issue("client", "ca"), stranger: issue("stranger", "other-ca") };
}

/** `secret` is let in. `stranger` has another key, and expects another host key. */
export async function sshProxy(host) {
  const path = (file) => join(host.dir, file);
  const read = (file) => readFileSync(path(file), "utf8");
  for (const name of ["host", "user", "other"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path(name)]);
  }
  const args = [join(ROOT, "test/rigs/libvirt_ssh.py"), path("host"), path("user.pub"), host.socket];
  const server = spawn("/usr/bin/python3", args, { stdio: ["ignore", "pipe", "inherit"] });
  const port = Number(await once(server.stdout, "data"));
  const keys = (user, known) => ({
    "ssh-privatekey": read(user),
    known_hosts: `[127.0.0.1]:${port} ${read(`${known}.pub`)}`,
  });
  return {
    address: `127.0.0.1:${port}`,
    secret: keys("user", "host"),
    stranger: keys("other", "other"),
    stop: () => server.kill(),
  };
}
