import type { Runtime } from "../../../engine/runtime.js";
import { sortError } from "./errors.js";
import { limitFor } from "./limits.js";

/** The class of one of the SDK's commands. */
type Action<Input, Output> = new (
  input: never,
) => {
  readonly input: Input;
  resolveMiddleware(...args: never[]): (args: never) => Promise<{ output: Output }>;
};

export interface SdkClient {
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
}

/** The permissions that are not named after their call. */
const PERMISSIONS: Readonly<Record<string, string>> = {
  "s3:ListBuckets": "s3:ListAllMyBuckets",
  "s3:ListObjectVersions": "s3:ListBucketVersions",
  "s3:ListMultipartUploads": "s3:ListBucketMultipartUploads",
  "s3:DeleteObjects": "s3:DeleteObject",
};

/** A reply's field that says where the next page starts, and the request's field that takes it. */
const TOKENS = [
  ["NextToken", "NextToken"],
  ["NextMarker", "Marker"],
  ["PaginationToken", "PaginationToken"],
  ["ContinuationToken", "ContinuationToken"],
] as const;

function nextPage(page: Record<string, unknown>): Record<string, unknown> | undefined {
  const token = TOKENS.find(([field]) => page[field]);
  if (token) return { [token[1]]: page[token[0]] };
  return page.IsTruncated ? { Marker: page.Marker } : undefined;
}

/** One AWS service in one region. Every request passes the run's gate, and fails with a `CloudError`. */
export class Service {
  constructor(
    /** As in IAM policies: "ec2". */
    private readonly prefix: string,
    private readonly client: SdkClient,
    private readonly runtime: Runtime,
    /** Names the account and region whose rate limits apply. */
    private readonly scope: string,
    private readonly attempts?: number,
  ) {}

  send<Input, Output>(Command: Action<Input, Output>, input: NoInfer<Input>): Promise<Output> {
    // The bundler numbers classes of the same name.
    const name = Command.name.replace(/Command\d*$/, "");
    const action = `${this.prefix}:${name}`;
    const write = !/^(Describe|List|Get|AssumeRole)/.test(name);
    const request = { action, write, limit: limitFor(this.scope, action, write), attempts: this.attempts };
    return this.runtime.call(request, async (abortSignal) => {
      try {
        return (await this.client.send(new Command(input as never) as never, { abortSignal })) as Output;
      } catch (error) {
        throw sortError(PERMISSIONS[action] ?? action, error);
      }
    });
  }

  /** The items of all pages. */
  async all<Input, Output, Item>(
    Command: Action<Input, Output>,
    input: NoInfer<Input>,
    itemsOf: (page: Output) => readonly Item[] | undefined,
  ): Promise<Item[]> {
    const pages: (readonly Item[])[] = [];
    for (let next: object | undefined = {}; next; ) {
      const page: Output = await this.send(Command, { ...input, ...next });
      pages.push(itemsOf(page) ?? []);
      next = nextPage(page as Record<string, unknown>);
    }
    return pages.flat();
  }
}
