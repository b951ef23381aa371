export const ok = (body) => ({ status: 200, body });

export const failure = (code, reason, message, more?) => ({
  status: code,
  body: { error: { code, message, errors: [{ message, domain: "global", reason }], ...more } },
});
/** The form of the newer APIs. */
export const status = (code, name, message, details?) => ({
  status: code,
  body: { error: { code, message, status: name, details } },
});
export const notFound = (path) => failure(404, "notFound", `The resource '${path}' was not found`);

/**
 * A list that takes several pages begins with an empty one. A token names the last item, so a deletion shifts nothing.
 * A list with no items has no field for them.
 */
export function paged({ url }, size, all, keyOf) {
  const token = url.searchParams.get("pageToken");
  const rest = all.filter((item) => `~${keyOf(item)}` > (token ?? "")).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  if (!token && rest.length > size) return { nextPageToken: "~" };
  const items = rest.slice(0, size);
  return {
    items: items.length > 0 ? items : undefined,
    nextPageToken: rest.length > size ? `~${keyOf(items.at(-1))}` : undefined,
  };
}

/** Runs the operations that take time. */
export class Clock {
  /** By collection. */
  seconds = { instances: 0.3, other: 0.03 };
  private readonly pending = new Set();

  after(collection, end) {
    const done = new Promise((resolve) =>
      setTimeout(resolve, (this.seconds[collection] ?? this.seconds.other) * 1000),
    ).then(end);
    this.pending.add(done);
    void done.then(() => this.pending.delete(done));
  }

  async idle() {
    while (this.pending.size > 0) await Promise.all(this.pending);
  }
}
