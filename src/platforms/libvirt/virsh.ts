import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CloudError, type ErrorClass } from "../../engine/errors.js";
import type { Request, Runtime } from "../../engine/runtime.js";
import type { Endpoint } from "./endpoint.js";

/** Each call is a connection, and sshd by default turns away the eleventh that is still logging in. */
const PROCESSES = 6;
/** A guest gets most of a minute to die, and a large file takes a while to unlink. */
const WRITE_TIMEOUT_MS = 120_000;

/** `virsh` exits with 1 whatever went wrong, so its words are all there is. The first match counts. */
const ERRORS: readonly (readonly [RegExp, ErrorClass])[] = [
  [
    /^failed to connect to the hypervisor.*(authenticat|permission denied|access denied|host key|certificate|private key|TLS confirm)/i,
    "badCredentials",
  ],
  [/^failed to connect to the hypervisor.*(no connection driver|URI)/, "fatal"],
  [/failed to connect|Disconnected from|End of file while|Cannot (recv|write) data|socket is closed/, "transient"],
  [/cannot acquire state change lock|asynchronous jobs running/, "transient"],
  [/access denied|read only access|Permission denied/, "denied"],
  [/(Domain|Network|Storage pool|Storage volume) not found|^failed to get domain '[^']*'$/, "gone"],
  [/(domain|network) is not running|network '.*' is not active|couldn't locate a matching/, "gone"],
  [/cannot change persistent config of a transient network/, "gone"],
  [/(cannot open directory|failed to remove pool) '.*': No such file or directory$/, "gone"],
  [/is still active|is still in use|storage pool '.*' is not active/, "inUse"],
];

/** Values go as `--name=value`, so none can pass for a flag. */
type Options = Readonly<Record<string, string | true>>;

/** Runs `virsh` through the engine's gate. An error of class `gone` means that there is nothing left to do. */
export class Virsh {
  private readonly lanes: Promise<unknown>[] = Array.from({ length: PROCESSES }, () => Promise.resolve());

  constructor(
    private readonly runtime: Runtime,
    private readonly endpoint: Endpoint,
  ) {}

  /** Throws unless the daemon can be reached and lets us in. */
  async check(): Promise<void> {
    await this.call("uri", {}, { write: false, attempts: 4 });
  }

  read(command: string, options: Options): Promise<string> {
    return this.call(command, options, { write: false });
  }

  async lines(command: string, options: Options): Promise<string[]> {
    return (await this.read(command, options)).split("\n").filter((line) => line.trim());
  }

  /** The UUIDs that `list`, `net-list` or `pool-list` gives: of what is active, or of all. */
  async uuids(command: string, which: "active" | "all"): Promise<string[]> {
    return (await this.lines(command, { uuid: true, ...(which === "all" && { all: true }) })).map((one) => one.trim());
  }

  write(command: string, options: Options): Promise<string> {
    return this.call(command, options, { write: true, timeoutMs: WRITE_TIMEOUT_MS });
  }

  private call(command: string, options: Options, request: Omit<Request, "action">): Promise<string> {
    const flags = Object.entries(options).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
    const send = (): Promise<string> =>
      this.runtime.call({ action: `virsh:${command}`, ...request }, (signal) => this.run([command, ...flags], signal));
    const reply = Promise.resolve(this.lanes.shift()).then(send);
    this.lanes.push(reply.catch(() => {}));
    return reply;
  }

  private async run(args: readonly string[], signal: AbortSignal): Promise<string> {
    const child = spawn("virsh", ["--quiet", `--connect=${this.endpoint.uri}`, ...args], {
      env: { ...this.endpoint.env, LC_ALL: "C.UTF-8", LANGUAGE: "", VIRSH_DEBUG: undefined },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true, // away from the terminal, where ssh would ask for a password once a call
      signal,
      killSignal: "SIGKILL",
    });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).catch(
      (error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
        throw new Error(
          "virsh is not on PATH. Install libvirt-clients (Debian, Ubuntu) or libvirt-client (Fedora, RHEL).",
        );
      },
    );
    if (child.exitCode === 0) return stdout;
    if (child.signalCode) throw new CloudError("transient", `virsh ${args[0]} was ended by ${child.signalCode}`);
    const message = stderr
      .replace(/^\d{4}-\d\d-\d\d .*\n/gm, "") // the library's log
      .replace(/^error: /gm, "")
      .trim()
      .replace(/\s*\n/g, ": ");
    throw new CloudError(ERRORS.find(([words]) => words.test(message))?.[1] ?? "fatal", message);
  }
}
