import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit';
import { cpu, WHOLE } from '#core/processing';
import {
  SeriesReader,
  Statistic,
  stepCount,
  type ComponentLocation,
  type ResourceHistory,
  type Span,
} from '#core/storage';
import { groupBy } from '#platform/common';
import { DAY_MS } from '#platform/config';
import type { Throttling } from './evidence.js';

/** Less than this is harmless to most applications. */
const MIN_FRACTION = 0.1;
/** Ten minutes of the default 100 ms periods. Startup stays below it, and so does a day of a nearly idle container. */
const MIN_THROTTLED_PERIODS = 6000;
/** A limit that is derived from usage can be slightly off, because a round may lack the pod's limits. */
const LIMIT_TOLERANCE = 0.02;

/** Containers have no rollups of their limit, so it is derived from the last two. */
const FIELDS = ['throttledPeriodsPerSecond', 'periodsPerSecond', 'usageCores', 'usageOfLimit'].map((name) =>
  cpu.seriesField(name),
);

/** The containers of one name in a workload's pods, with the CPU limit of the newest. */
export interface LimitedGroup {
  members: readonly ComponentLocation[];
  limitCores: number;
  /** The runs of a batch job are short, so they are judged together, and not by pod and day. */
  batch: boolean;
}

interface Periods {
  throttled: number;
  all: number;
  limitCores: number;
}

const byLimit = (counts: readonly Periods[]): Periods[] =>
  [...groupBy(counts, ({ limitCores }) => limitCores)].map(([limitCores, alike]) => ({
    limitCores,
    throttled: sumBy(alike, ({ throttled }) => throttled),
    all: sumBy(alike, ({ all }) => all),
  }));

function materialThrottling({ limitCores: current, batch }: LimitedGroup, days: Periods[]): Throttling[] {
  const counts = days.map((day) =>
    Math.abs(day.limitCores / current - 1) < LIMIT_TOLERANCE ? { ...day, limitCores: current } : day,
  );
  return (batch ? byLimit(counts) : counts)
    .filter(({ throttled, all }) => throttled >= Math.max(MIN_THROTTLED_PERIODS, MIN_FRACTION * all))
    .map(({ throttled, all, limitCores }) => ({ fraction: Math.min(1, throttled / all), limitCores }))
    .sort((a, b) => b.limitCores - a.limitCores || b.fraction - a.fraction);
}

/** Finds the CPU throttling that is heavy and long enough to affect a recommendation. */
@Injectable()
export class ThrottlingReader {
  constructor(private readonly series: SeriesReader) {}

  /**
   * Returns each group's throttling by the id of its newest container, ordered as in `ContainerEvidence`.
   * `throttledPeriods` gives a container's total over the span.
   */
  async read(
    source: ResourceHistory,
    span: Span,
    groups: readonly LimitedGroup[],
    throttledPeriods: (container: ComponentLocation) => number,
  ): Promise<Map<number | undefined, Throttling[]>> {
    // Most containers are ruled out by their total, which is much cheaper to read than each day.
    const suspects = groups.flatMap(({ members, batch }) => {
      if (batch) return sumBy(members, throttledPeriods) >= MIN_THROTTLED_PERIODS ? members : [];
      return members.filter((member) => throttledPeriods(member) >= MIN_THROTTLED_PERIODS);
    });
    if (suspects.length === 0) return new Map();

    const days = await this.readDays(source, span, suspects);
    return new Map(
      groups.map((group) => [
        group.members[0]?.id,
        materialThrottling(
          group,
          group.members.flatMap(({ id }) => days.get(id) ?? []),
        ),
      ]),
    );
  }

  /** Returns, by container id, the periods of each day on which they were counted. */
  private async readDays(
    source: ResourceHistory,
    span: Span,
    containers: readonly ComponentLocation[],
  ): Promise<Map<number, Periods[]>> {
    const window = { ...span, stepMs: DAY_MS, horizon: span.end };
    const requests = containers.flatMap((component) =>
      FIELDS.map((field) => ({ component, field, device: WHOLE, stepped: true, isBulk: true })),
    );
    const results = await this.series.read(source, window, requests);
    const daysOf = (index: number): Periods[] => {
      const series = results.slice(index * FIELDS.length, (index + 1) * FIELDS.length);
      return Array.from({ length: stepCount(window) }, (_, day) =>
        series.map(({ steps }) => steps.get(day, Statistic.TOTAL)),
      ).flatMap(([throttled, all, usage, usageOfLimit]) =>
        all && usage && usageOfLimit
          ? { throttled: throttled ?? 0, all, limitCores: Math.round((1000 * usage) / usageOfLimit) / 1000 }
          : [],
      );
    };
    return new Map(containers.map(({ id }, index) => [id, daysOf(index)]));
  }
}
