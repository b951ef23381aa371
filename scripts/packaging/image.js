// The parts of an image's name, in patterns that both JavaScript and Go read.
const HOST = "[A-Za-z0-9][A-Za-z0-9.-]*(?::[0-9]+)?";
const PART = "[a-z0-9]+(?:[._-]+[a-z0-9]+)*";

export const REPOSITORY = `(?:${HOST}/)?${PART}(?:/${PART})*`;
export const TAG = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}";
export const DIGEST = "sha256:[0-9a-f]{64}";

/** One of `tag` and `digest` may be empty. With neither, a cluster would run whatever is `latest`. */
export function parseImage(image) {
  const [, repository, tag = "", digest = ""] =
    new RegExp(`^(${REPOSITORY})(?::(${TAG}))?(?:@(${DIGEST}))?$`).exec(image) ?? [];
  if (!tag && !digest) throw new Error(`IMAGE is "${image}". Write REPOSITORY:TAG or REPOSITORY@sha256:DIGEST.`);
  return { repository, tag, digest };
}
