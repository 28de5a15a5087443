/** The domain of a node that lacks the topology key, or that a spread constraint leaves out. */
export const NO_DOMAIN = -1;

/** Divides the cluster's nodes into numbered topology domains, and knows how many domains still have a node. */
export class Domains {
  private readonly ofNode: Int32Array;
  private readonly nodeCounts: number[] = [];
  size = 0;

  /** `values` has each node's value of the topology key. */
  constructor(values: readonly (string | undefined)[]) {
    const numbers = new Map<string, number>();
    this.ofNode = Int32Array.from(values, (value) => {
      if (value === undefined) return NO_DOMAIN;
      if (!numbers.has(value)) numbers.set(value, numbers.size);
      return numbers.get(value) ?? NO_DOMAIN;
    });
    values.forEach((_, index) => this.countNode({ index }, 1));
  }

  of({ index }: { index: number }): number {
    return this.ofNode[index] ?? NO_DOMAIN;
  }

  countNode(node: { index: number }, change: 1 | -1): void {
    const domain = this.of(node);
    if (domain === NO_DOMAIN) return;
    const before = this.nodeCounts[domain] ?? 0;
    this.nodeCounts[domain] = before + change;
    if (before === 0 || before + change === 0) this.size += change;
  }
}

/** Counts some pods in each topology domain. Empty domains are not stored, since most are empty for most workloads. */
export class PodCounter {
  private readonly counts = new Map<number, number>();

  /** `name` is what the rule that it serves is called in a reason. */
  constructor(
    readonly name: string,
    readonly domains: Domains,
  ) {}

  get isEmpty(): boolean {
    return this.counts.size === 0;
  }

  /** The number of pods in the node's domain. */
  near(node: { index: number }): number {
    return this.counts.get(this.domains.of(node)) ?? 0;
  }

  /** The number of pods in the emptiest domain. */
  least(): number {
    if (this.counts.size < this.domains.size) return 0;
    let least = Infinity;
    for (const count of this.counts.values()) least = Math.min(least, count);
    return least;
  }

  countPod(node: { index: number }, change: 1 | -1): void {
    const domain = this.domains.of(node);
    if (domain === NO_DOMAIN) return;
    const count = (this.counts.get(domain) ?? 0) + change;
    if (count === 0) this.counts.delete(domain);
    else this.counts.set(domain, count);
  }
}
