import { Series } from '#core/query';
import type { Figure, Statistic } from '#core/storage';
import type { GroupTotals, Metric } from '../totals/group-totals.js';

/** A series that is summed from a group's members when it is read. */
export class GroupSeries extends Series {
  constructor(
    private readonly totals: GroupTotals,
    private readonly id: string,
    private readonly metric: Metric,
  ) {
    super(totals.window.axis);
  }

  percentile(percent: number): Promise<number | null> {
    return this.totals.percentile(this.id, this.metric, percent);
  }

  protected figure(figure: Figure): Promise<number | null> {
    return this.totals.figure(this.id, this.metric, figure);
  }

  protected seconds(): Promise<number> {
    return this.totals.measuredSeconds(this.id, this.metric);
  }

  protected stepValues(by: Statistic): Promise<(index: number) => number | null> {
    return this.totals.stepValues(this.id, this.metric, by);
  }
}
