import { PassThrough, Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { readReply } from "../../../src/net/reply.js";

const ENDPOINT = new URL("https://user:secret@cloud.test/path?token=secret");
const MIB = Buffer.alloc(2 ** 20, "x");
const TOO_LARGE = {
  errorClass: "fatal",
  message: "the reply from https://cloud.test is larger than 32 MiB, which is the limit",
};

const endless = (): Readable =>
  new Readable({
    read(): void {
      this.push(MIB);
    },
  });

test("a reply is read up to the limit, and an endless one is cut off", async () => {
  expect((await readReply(Readable.from(Array(32).fill(MIB)), ENDPOINT, {})).length).toBe(2 ** 25);
  const body = endless();
  await expect(readReply(body, ENDPOINT, {})).rejects.toMatchObject(TOO_LARGE);
  expect(body.destroyed).toBe(true);
});

test("a reply that announces too much is refused at its first byte, but an answer to HEAD is not", async () => {
  const announcing = (): PassThrough =>
    Object.assign(new PassThrough(), { headers: { "content-length": "1200000000" } });
  const body = announcing();
  body.write("<");
  await expect(readReply(body, ENDPOINT, {})).rejects.toMatchObject(TOO_LARGE);
  expect(await readReply(announcing().end(), ENDPOINT, {})).toHaveLength(0);
});

test("a reply that would grow manyfold when parsed is refused", async () => {
  const body = Readable.from([Buffer.from(`[${"{},".repeat(1_000_000)}{}]`)]);
  await expect(readReply(body, ENDPOINT, {})).rejects.toThrow("has more than 2 million parts");
});

test("large replies of one run or one origin take turns, and hold up no other reply", async () => {
  const [run, elsewhere] = [{}, new URL("https://other.test")];
  const stalled = new PassThrough();
  stalled.write(MIB);
  const first = readReply(stalled, ENDPOINT, run);
  await setImmediate();
  const bodies = [endless(), endless()] as const;
  const waiting = Promise.allSettled([readReply(bodies[0], elsewhere, run), readReply(bodies[1], ENDPOINT, {})]);
  expect(String(await readReply(Readable.from([Buffer.from("small")]), ENDPOINT, run))).toBe("small");
  expect((await readReply(Readable.from([MIB, MIB]), elsewhere, {})).length).toBe(2 ** 21);
  await setImmediate();
  expect(bodies.map((body) => body.destroyed)).toEqual([false, false]);
  stalled.destroy(new Error("timed out"));
  await expect(first).rejects.toThrow("timed out");
  expect(await waiting).toMatchObject(Array(2).fill({ reason: { code: "ReplyTooLarge" } }));
});
