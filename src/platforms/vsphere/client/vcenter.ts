import { CloudError, clauseOf } from "../../../engine/errors.js";
import type { Runtime } from "../../../engine/runtime.js";
import type { Access } from "../../shared/connection.js";
import { type Login, loginsFor } from "./logins.js";
import { Tagging } from "./tagging.js";
import { Tasks } from "./tasks.js";
import { trustOf } from "./trust.js";
import { Vim } from "./vim.js";
import { Wire } from "./wire.js";

export class VCenter {
  readonly host: string;
  readonly username: string;
  readonly vim: Vim;
  readonly tasks: Tasks;
  readonly tagging: Tagging;

  constructor(
    private readonly wire: Wire,
    login: Login,
  ) {
    this.host = login.host;
    this.username = login.username;
    this.vim = new Vim(wire, login);
    this.tasks = new Tasks(wire, this.vim);
    this.tagging = new Tagging(wire, login);
  }

  close(): Promise<void> {
    return this.wire.farewell([...this.vim.logout(), ...this.tagging.logout()]);
  }
}

export async function closeAll(vCenters: readonly VCenter[]): Promise<void> {
  await Promise.all(vCenters.map((vCenter) => vCenter.close()));
}

/** All or none, since machines in one that is away would make again what is deleted in the others. */
export async function openAll(hosts: readonly string[], runtime: Runtime, access?: Access): Promise<VCenter[]> {
  const logins = loginsFor(hosts, access, (text) => runtime.warn(text));
  const tls = await trustOf(access);
  const vCenters = logins.map((login) => new VCenter(new Wire(login.host, runtime, tls), login));
  // A run that ends meanwhile gets no platform to close, and would not wait for the logouts.
  let left: Promise<void> | undefined;
  const leave = (): Promise<void> => (left ??= closeAll(vCenters));
  runtime.undoAtEnd("A session was opened", leave);
  // In turn: vCenters often share their accounts, and so the count of wrong passwords.
  for (const { vim, host } of vCenters) {
    try {
      await vim.open();
    } catch (error) {
      await leave();
      if (!(error instanceof CloudError)) throw error;
      throw new CloudError(error.errorClass, `Cannot enter the vCenter ${host}: ${clauseOf(error)}.`);
    }
  }
  // From here on, closing them is the caller's task.
  left = Promise.resolve();
  return vCenters;
}
