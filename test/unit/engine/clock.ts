/** Numbers in [0, 1) that depend on the seed alone. */
export function seeded(seed) {
  let state = (Math.abs(seed) % 2147483646) + 1;
  const next = () => (state = (state * 48271) % 2147483647) / 2147483647;
  next();
  return next;
}

/** A clock that jumps to the next timer whenever the program has nothing else to do. */
export class VirtualClock {
  time = 0;
  /** How many timers are set. */
  pending = 0;
  /** Timers by whole millisecond, and those milliseconds, latest first. */
  #slots = new Map();
  #times = [];

  constructor(seed = 1) {
    this.random = seeded(seed);
  }

  now = () => this.time;

  after = (ms, callback) => {
    const at = this.time + Math.max(0, Math.ceil(ms));
    if (!this.#slots.has(at)) {
      this.#slots.set(at, new Set());
      this.#times.splice(this.#times.findLastIndex((time) => time > at) + 1, 0, at);
    }
    const [slot, timer] = [this.#slots.get(at), { callback }];
    slot.add(timer);
    this.pending++;
    return () => {
      if (slot.delete(timer)) this.pending--;
    };
  };

  wait = (ms) => new Promise((resolve) => this.after(ms, resolve));

  /** Lets time pass until `work` settles. Throws if it never can. */
  async drive(work) {
    let settled = false;
    const done = () => (settled = true);
    work.then(done, done);
    for (;;) {
      await new Promise((resolve) => setImmediate(resolve));
      if (settled) return work;
      if (this.pending === 0) throw new Error("It hangs: nothing is left to wait for");
      while (!this.#fireNext());
    }
  }

  #fireNext() {
    const at = this.#times.pop();
    const slot = this.#slots.get(at);
    this.#slots.delete(at);
    if (slot.size === 0) return false;
    this.time = at;
    for (const timer of slot) {
      slot.delete(timer);
      this.pending--;
      timer.callback();
    }
    return true;
  }
}
