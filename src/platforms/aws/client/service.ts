import { CloudError, hasCode } from "../../../engine/errors.js";
import type { Call, Runtime } from "../../../engine/runtime.js";
import { NO_ANSWER, sortError } from "./errors.js";
import { limitFor } from "./limits.js";
import { byToken, collect, type Next, pagesOf } from "./pages.js";
import { Moved } from "./replies.js";

/** A reply may be spoilt in passing. After this many, something stands between the run and the API. */
const MOST_NON_ANSWERS = 5;

/** The class of one of the SDK's commands. */
export type Action<Input, Output> = new (
  input: never,
) => {
  readonly input: Input;
  resolveMiddleware(...args: never[]): (args: never) => Promise<{ output: Output }>;
};

export interface SdkClient {
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
}

/** Called as each call begins, for what that call does when its credentials are rejected. */
export type OnRejected = (action: string) => Call["onRejected"];

interface Setting {
  /** As in IAM policies: "ec2". */
  readonly prefix: string;
  readonly runtime: Runtime;
  /** Names the account and region whose rate limits apply. */
  readonly scope: string;
  readonly attempts?: number;
  readonly onRejected: OnRejected;
  /** The same service in the region that a reply points to. */
  readonly movedTo?: (region: string) => Service;
}

/** The permissions that are not named after their call. */
const PERMISSIONS: Readonly<Record<string, string>> = {
  "s3:ListBuckets": "s3:ListAllMyBuckets",
  "s3:ListObjectVersions": "s3:ListBucketVersions",
  "s3:ListMultipartUploads": "s3:ListBucketMultipartUploads",
  "s3:DeleteObjects": "s3:DeleteObject",
};

export const isRead = (action: string): boolean => /:(Describe|List|Get|AssumeRole|Simulate)/.test(action);

/** Of a reply or an error. EC2 puts that of an error in its body alone. */
function requestIdOf(answer: unknown): string | undefined {
  const { $metadata, RequestID } = Object(answer) as { $metadata?: { requestId?: string }; RequestID?: string };
  return $metadata?.requestId ?? RequestID;
}

/** One AWS service in one region. Every request passes the run's gate, and fails with a `CloudError`. */
export class Service {
  constructor(
    private readonly client: SdkClient,
    private readonly setting: Setting,
  ) {}

  async send<Input, Output>(Command: Action<Input, Output>, input: NoInfer<Input>): Promise<Output> {
    const { runtime, scope, attempts, onRejected, movedTo } = this.setting;
    const action = this.actionOf(Command);
    const write = !isRead(action) && !(action.startsWith("ec2:") && (input as { DryRun?: boolean }).DryRun);
    const request = {
      action,
      write,
      limit: limitFor(scope, action, !isRead(action)),
      attempts,
      onRejected: onRejected(action),
    };
    let nonAnswers = 0;
    try {
      return await runtime.call(request, async (abortSignal, onRequestID) => {
        try {
          const output = await this.client.send(new Command(input as never) as never, { abortSignal });
          onRequestID(requestIdOf(output));
          return output as Output;
        } catch (thrown) {
          onRequestID(requestIdOf(thrown));
          const error = sortError(PERMISSIONS[action] ?? action, thrown);
          const lasts = hasCode(error, NO_ANSWER) && ++nonAnswers >= MOST_NON_ANSWERS;
          throw lasts ? new CloudError("fatal", error.message) : error;
        }
      });
    } catch (error) {
      if (error instanceof Moved && movedTo) return movedTo(error.region).send(Command, input);
      throw error;
    }
  }

  /** Each page, read when it is asked for. */
  pages<Input, Output>(
    Command: Action<Input, Output>,
    input: NoInfer<Input>,
    nextOf: Next<Output>,
  ): AsyncGenerator<Output, void> {
    return pagesOf(this.actionOf(Command), (from) => this.send(Command, { ...input, ...from }), nextOf);
  }

  /** The items of all pages. */
  all<Input, Output, Item>(
    Command: Action<Input, Output>,
    input: NoInfer<Input>,
    itemsOf: (page: Output) => readonly Item[] | undefined,
    nextOf: Next<Output> = byToken,
  ): Promise<Item[]> {
    return collect(this.actionOf(Command), this.pages(Command, input, nextOf), itemsOf, this.setting.runtime);
  }

  private actionOf({ name }: { readonly name: string }): string {
    // The bundler numbers classes of the same name.
    return `${this.setting.prefix}:${name.replace(/Command\d*$/, "")}`;
  }
}
