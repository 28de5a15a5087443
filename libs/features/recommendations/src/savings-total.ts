/** Rounds away the floating-point error that adding decimal fractions leaves. It never gives -0. */
export const toMillionths = (value: number): number =>
  Number.isInteger(value) ? value + 0 : Number(value.toFixed(6));

/** Totals how much of one resource the recommendations free, and how much more they need. */
export class SavingsTotal {
  freed = 0;
  needed = 0;
  /** Whether any amount has been added. */
  isKnown = false;

  get net(): number {
    return toMillionths(this.freed - this.needed);
  }

  add(freed: number | null): void {
    if (freed === null) return;
    this.isKnown = true;
    if (freed > 0) this.freed = toMillionths(this.freed + freed);
    else this.needed = toMillionths(this.needed - freed);
  }
}
