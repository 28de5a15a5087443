/** An API key's id, text for a person, or null for the admin key. */
export type KeyId = number | string | null;

interface Waiter {
  amount: number;
  grant: () => void;
}

interface KeyUsage {
  held: number;
  waiters: Set<Waiter>;
  /** The sequence number of the last grant to this key. */
  lastGrant: number;
}

/**
 * Shares a countable resource among API keys. No key gets all of it. Released capacity goes first to the key that holds
 * the least, and on a tie to the key that was served longest ago.
 */
export class FairPool {
  used = 0;
  waiting = 0;
  private readonly usages = new Map<KeyId, KeyUsage>();
  private grants = 0;

  constructor(
    readonly capacity: number,
    readonly maxPerKey = capacity * 0.75,
  ) {}

  heldBy(key: KeyId): number {
    return this.usages.get(key)?.held ?? 0;
  }

  waitingFor(key: KeyId): number {
    return this.usages.get(key)?.waiters.size ?? 0;
  }

  /** Takes the amount and returns true, but only if there is room and no request is waiting. */
  tryTake(key: KeyId, amount: number): boolean {
    if (this.waiting > 0 || amount > this.roomFor(this.heldBy(key))) return false;
    this.add(key, amount);
    return true;
  }

  /** Calls `onGrant` once the amount has been taken, perhaps at once. Returns a function that stops waiting. */
  request(key: KeyId, amount: number, onGrant: () => void): () => void {
    const { waiters } = this.usageOf(key);
    const waiter = { amount, grant: onGrant };
    waiters.add(waiter);
    this.waiting++;
    this.grantAll();
    return () => {
      if (!waiters.delete(waiter)) return;
      this.waiting--;
      this.grantAll();
    };
  }

  /** Counts an amount that is in use already, even if there is no room for it. */
  add(key: KeyId, amount: number): void {
    const usage = this.usageOf(key);
    usage.held += amount;
    usage.lastGrant = ++this.grants;
    this.used += amount;
  }

  release(key: KeyId, amount: number): void {
    if (amount === 0) return;
    this.usageOf(key).held -= amount;
    this.used -= amount;
    this.grantAll();
  }

  private roomFor(held: number): number {
    return Math.min(this.capacity - this.used, this.maxPerKey - held);
  }

  private usageOf(key: KeyId): KeyUsage {
    const usage = this.usages.get(key) ?? { held: 0, waiters: new Set(), lastGrant: 0 };
    this.usages.set(key, usage);
    return usage;
  }

  private grantAll(): void {
    while (this.waiting > 0 && this.grantOne());
  }

  private grantOne(): boolean {
    const inOrder = [...this.usages]
      .filter(([, { waiters }]) => waiters.size > 0)
      .sort(([, a], [, b]) => a.held - b.held || a.lastGrant - b.lastGrant);
    // A key must not take capacity that a key holding less is waiting for.
    let maxHeld = Infinity;
    for (const [key, { held, waiters }] of inOrder) {
      const room = this.roomFor(held);
      if (held > maxHeld || room <= 0) continue;
      for (const waiter of waiters) {
        if (waiter.amount <= room) {
          waiters.delete(waiter);
          this.waiting--;
          this.add(key, waiter.amount);
          waiter.grant();
          return true;
        }
        if (held + waiter.amount <= this.maxPerKey) maxHeld = held;
      }
    }
    return false;
  }
}
