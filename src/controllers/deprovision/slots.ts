/** Lets a fixed number of tasks run at once, in the order they came. */
export class Slots {
  active = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly size: number) {}

  get depth(): number {
    return this.waiting.size;
  }

  get full(): boolean {
    return this.active >= this.size;
  }

  /** Resolves to the function that frees the slot. An abort gives up the place in the queue. */
  take(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.waiting.delete(enter);
        reject(signal.reason);
      };
      const enter = (): void => {
        this.waiting.delete(enter);
        signal.removeEventListener("abort", leave);
        this.active++;
        resolve(() => {
          this.active--;
          const [next] = this.waiting;
          next?.();
        });
      };
      if (!this.full) return enter();
      this.waiting.add(enter);
      signal.addEventListener("abort", leave);
    });
  }
}
