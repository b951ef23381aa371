import { Failure, hasCode } from "../../../engine/errors.js";

/** The `code` of an error that a new session may cure. */
export const EXPIRED = "NotAuthenticated";
const RENEWALS = 2;

/** A session that is opened when it is first needed, and again once it has expired. */
export class Session {
  /** Of each that was opened. One service may turn a session down that another still knows. */
  readonly tokens: string[] = [];
  private current?: Promise<string>;

  constructor(private readonly signIn: () => Promise<string>) {}

  /** A rejected password stays rejected: every caller gets that failure, and nobody tries again. */
  open(): Promise<string> {
    return (this.current ??= this.signIn().then(
      (token) => {
        this.tokens.push(token);
        return token;
      },
      (error: unknown) => {
        if (!(error instanceof Failure)) this.current = undefined;
        throw error;
      },
    ));
  }

  /** All of `work` is done again in a new session, since views and page tokens end with theirs. */
  async use<T>(work: (token: string) => Promise<T>): Promise<T> {
    for (let renewals = 0; ; renewals++) {
      const opened = this.open();
      try {
        return await work(await opened);
      } catch (error) {
        if (!hasCode(error, EXPIRED) || renewals === RENEWALS) throw error;
        if (this.current === opened) this.current = undefined;
      }
    }
  }
}
