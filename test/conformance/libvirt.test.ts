import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll } from "@jest/globals";
import { scratch } from "../support/command.js";
import { Libvirt } from "../support/libvirt.js";
import { describeOn } from "../support/rigs.js";
import { holdsPromises, PAGE } from "./promises.js";

/** A `virsh` that asks the gate before it runs the real one. Refreshing a pool changes nothing. */
async function proxy(gate) {
  const server = createServer(async (socket) => {
    const [command] = await once(createInterface(socket.on("error", () => {})), "line");
    const write = !/^uri$|list$|dumpxml$|^pool-refresh$/.test(command);
    const machine = ["list", "dumpxml", "destroy", "undefine"].includes(command);
    socket.end(`${await gate({ write, deletes: write && command !== "undefine", machine })}\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { dir, remove } = scratch();
  const script = `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${server.address().port} && echo "$3" >&3 && read -r verdict <&3 || exit 1
case $verdict in page) echo "${PAGE}" ;; drop) exit 1 ;; *) PATH=\${PATH#*:} exec virsh "$@" 3<&- ;; esac`;
  writeFileSync(join(dir, "virsh"), script, { mode: 0o755 });
  return { env: { PATH: `${dir}:${process.env.PATH}` }, stop: () => once(server.close(), "close").then(remove) };
}

describeOn("libvirt", "a real libvirtd", () => {
  let host;
  beforeAll(() => {
    host = new Libvirt();
    host.neighbours();
  });
  afterAll(() => host?.stop());

  holdsPromises("libvirt", {
    infraID: "test1",
    machineKind: "libvirt:domain",
    site: () => ["--libvirt-uri", host.uri],
    place: () => host.socket,
    inventory: () => host.inventory(),
    seed: () => host.cluster("test1", { "master-0": "running", "worker-0-x7k2p": "paused" }).dir,
    stranger() {
      host.domain("jenkins", { state: "running", network: "test1" });
      return { id: "jenkins", remove: () => host.virsh("destroy jenkins", "undefine jenkins") };
    },
    lookAlike() {
      const id = "test1-infra-0-b4c5d";
      host.domain(id);
      return { id, remove: () => host.virsh(`undefine ${id}`) };
    },
    volume() {
      host.volume("test1", "pvc-orders");
      return { id: "test1/pvc-orders", remove: () => host.virsh("vol-delete pvc-orders --pool test1") };
    },
    seedAnother() {
      host.cluster("beta-b4c5d", { "master-0": "running" });
      return "beta-b4c5d";
    },
    proxy,
  });
});
