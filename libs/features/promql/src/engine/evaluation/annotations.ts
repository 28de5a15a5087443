import { position } from '../errors.js';
import { formatValue } from '../formatting.js';
import type { Expression } from '../parsing/tree.js';

/** The most of each kind that Prometheus' API returns. */
const MAX_ANNOTATIONS = 10;

/** A query's warnings and infos, in Prometheus' words. */
export class Annotations {
  readonly warnings = new Set<string>();
  readonly infos = new Set<string>();

  constructor(private readonly query: string) {}

  add(kind: 'warning' | 'info', message: string, about: Expression): void {
    const all = kind === 'warning' ? this.warnings : this.infos;
    if (all.size < MAX_ANNOTATIONS)
      all.add(`PromQL ${kind}: ${message} (${position(this.query, about.from)})`);
  }

  checkQuantiles(quantiles: Float64Array, about: Expression): void {
    for (const q of new Set(quantiles.filter((each) => !(each >= 0 && each <= 1)))) {
      this.add('warning', `quantile value should be between 0 and 1, got ${formatValue(q)}`, about);
    }
  }
}
