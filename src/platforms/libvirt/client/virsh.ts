import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { CloudError, type ErrorClass } from "../../../engine/errors.js";
import type { Call, Runtime } from "../../../engine/runtime.js";
import { REPLY_LIMIT_BYTES } from "../../../net/reply.js";
import { type Element, parseXml } from "../../shared/xml.js";
import type { Endpoint } from "./endpoint.js";

/** Each call is a connection, and sshd by default turns away the eleventh that is still logging in. */
const PROCESSES = 6;
/** A guest gets most of a minute to die, and a large file takes a while to unlink. */
const WRITE_TIMEOUT_MS = 120_000;
/** What all the answers of one discovery may add up to. A domain takes about 10 KB. */
const DISCOVERY_LIMIT_BYTES = 256 * 2 ** 20;
/** An error may quote a banner of ssh, of any length. */
const MESSAGE_CHARS = 2000;

/** With `-t` virsh ends every answer so, which tells an empty listing from no answer and a whole one from a part. */
const END = /\n\(Time: [\d.]{1,20} ms\)\n\n$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** `virsh` exits with 1 whatever went wrong, so its words are all there is. The first match counts. */
const ERRORS: readonly (readonly [RegExp, ErrorClass])[] = [
  [
    /^failed to connect to the hypervisor.*(authenticat|permission denied|access denied|host key|certificate|private key|TLS confirm)/i,
    "badCredentials",
  ],
  [/^failed to connect to the hypervisor.*(no connection driver|URI)/, "fatal"],
  [/failed to connect|Disconnected from|End of file while|Cannot (recv|write) data|socket is closed/, "transient"],
  [/cannot acquire state change lock|asynchronous jobs running|Failed to terminate process/, "transient"],
  [/access denied|read only access|Permission denied/, "denied"],
  [
    /(Domain|Network|Storage pool|Storage volume|Domain snapshot|network port) not found|^failed to get domain '[^']*'$/,
    "gone",
  ],
  [/(domain|network) is not running|network '.*' is not active|couldn't locate a matching/, "gone"],
  [/cannot change persistent config of a transient network/, "gone"],
  [/(cannot open directory|failed to remove pool) '.*': No such file or directory$/, "gone"],
  [/is still active|is still in use|storage pool '.*' is not active/, "inUse"],
];

/** Values go as `--name=value`, so none can pass for a flag. */
type Options = Readonly<Record<string, string | true>>;

/** The error for output that is not what `command` gives. */
export function noAnswer(command: string, output: string): CloudError {
  const what = output.trim() ? `begins ${JSON.stringify(output.trim().slice(0, 60))}` : "is empty";
  return new CloudError("fatal", `the output of virsh ${command} is not a whole answer of libvirt: it ${what}`);
}

async function readAll(stream: Readable, command: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > REPLY_LIMIT_BYTES) {
      const limit = `${REPLY_LIMIT_BYTES / 2 ** 20} MiB`;
      throw new CloudError("fatal", `the output of virsh ${command} is larger than ${limit}, which is the limit`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Runs `virsh` through the engine's gate. An error of class `gone` means that there is nothing left to do. */
export class Virsh {
  private readonly lanes: Promise<unknown>[] = Array.from({ length: PROCESSES }, () => Promise.resolve());
  private received = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly endpoint: Endpoint,
  ) {}

  /** Throws unless the daemon can be reached and lets us in. */
  async check(): Promise<void> {
    await this.call("uri", {}, { write: false, attempts: 4 });
  }

  beginDiscovery(): void {
    this.received = 0;
  }

  /** The root element of the answer, which must be `root` and have a child `key`. */
  async xml(command: string, options: Options, root: string, key = "name"): Promise<Element> {
    const output = await this.call(command, options, { write: false });
    const element = parseXml(output, `the output of virsh ${command}`);
    if (element?.name === root && element.children.some(({ name }) => name === key)) return element;
    throw noAnswer(command, output);
  }

  async lines(command: string, options: Options): Promise<string[]> {
    return (await this.call(command, options, { write: false })).split("\n").filter((line) => line.trim());
  }

  /** What a listing gives with `--uuid`. */
  async uuids(command: string, options: Options = {}): Promise<string[]> {
    const uuids = (await this.lines(command, { uuid: true, ...options })).map((line) => line.trim());
    const stray = uuids.find((uuid) => !UUID.test(uuid));
    if (stray !== undefined) throw noAnswer(command, stray);
    return uuids;
  }

  write(command: string, options: Options): Promise<string> {
    return this.call(command, options, { write: true, timeoutMs: WRITE_TIMEOUT_MS });
  }

  private call(command: string, options: Options, request: Omit<Call, "action">): Promise<string> {
    const flags = Object.entries(options).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
    const send = (): Promise<string> =>
      this.runtime.call({ action: `virsh:${command}`, path: flags.join(" "), ...request }, (signal) =>
        this.run(command, flags, signal),
      );
    const reply = Promise.resolve(this.lanes.shift()).then(send);
    this.lanes.push(reply.catch(() => {}));
    return reply;
  }

  private async run(command: string, flags: readonly string[], signal: AbortSignal): Promise<string> {
    if (this.received > DISCOVERY_LIMIT_BYTES) {
      const limit = `${DISCOVERY_LIMIT_BYTES / 2 ** 20} MiB`;
      throw new CloudError("fatal", `libvirt's answers add up to more than ${limit}, which is the limit`);
    }
    const child = spawn("virsh", ["-qt", `--connect=${this.endpoint.uri}`, command, ...flags], {
      env: { ...this.endpoint.env, LC_ALL: "C.UTF-8", LANGUAGE: "", VIRSH_DEBUG: undefined },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true, // away from the terminal, where ssh would ask for a password once a call
      signal,
      killSignal: "SIGKILL",
    });
    const outputs = [readAll(child.stdout, command), readAll(child.stderr, command)] as const;
    const [stdout, stderr] = await Promise.all([...outputs, once(child, "close")]).catch(
      (error: NodeJS.ErrnoException) => {
        child.kill("SIGKILL");
        if (error.code !== "ENOENT") throw error;
        throw new Error(
          "virsh is not on PATH. Install libvirt-clients (Debian, Ubuntu) or libvirt-client (Fedora, RHEL).",
        );
      },
    );
    this.received += stdout.length;
    if (child.exitCode === 0) {
      if (!END.test(stdout)) throw noAnswer(command, stdout);
      return stdout.replace(END, "");
    }
    if (child.signalCode) throw new CloudError("transient", `virsh ${command} was ended by ${child.signalCode}`);
    const words = stderr
      .replace(/^\d{4}-\d\d-\d\d .*\n/gm, "") // the library's log
      .replace(/^error: /gm, "")
      .trim();
    // virsh's own first words say most, and libvirt's last ones the cause.
    const half = MESSAGE_CHARS / 2;
    const short = words.length > MESSAGE_CHARS ? `${words.slice(0, half)} ... ${words.slice(-half)}` : words;
    const message = short.replace(/\s*\n/g, ": ") || `virsh ${command} exited with ${child.exitCode}, and said nothing`;
    throw new CloudError(ERRORS.find(([pattern]) => pattern.test(message))?.[1] ?? "fatal", message);
  }
}
