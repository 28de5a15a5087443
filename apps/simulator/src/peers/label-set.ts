/** Labels that keep their identity, as do those derived from them, so that callers can cache by it. */
export class LabelSet {
  private children: Map<string, LabelSet> | undefined;
  private printed: string | undefined;

  constructor(readonly labels: Record<string, string>) {}

  /** As in Prometheus' text format, with the space before the value. No name here needs escaping. */
  get text(): string {
    this.printed ??= [
      '{',
      Object.entries(this.labels)
        .map(([key, value]) => `${key}="${value}"`)
        .join(','),
      '} ',
    ].join('');
    return this.printed;
  }

  /** Containers and devices must not share a name. */
  with(key: 'container' | 'device', value: string): LabelSet {
    this.children ??= new Map();
    let child = this.children.get(value);
    if (!child) this.children.set(value, (child = new LabelSet({ ...this.labels, [key]: value })));
    return child;
  }
}
