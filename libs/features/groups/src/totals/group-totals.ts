import { chunk, once, uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import {
  cpu,
  gpu,
  Level,
  memory,
  storage,
  type Resource,
  type SeriesField,
  type SummedField,
} from '#core/processing';
import type { ClusterWindow, FleetWindow } from '#core/query';
import {
  floorTo,
  hasSamplesAt,
  Statistic,
  stepCount,
  visibleSpan,
  type Figure,
  type StoredForms,
} from '#core/storage';
import { batched, currentWork } from '#platform/api';
import { groupBy, Memo, withMemory } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { hasBreakIn, partsOfGroupId, type Members } from '../members/members.js';
import { ClusterSums, greatestCommonDivisor, isPlainSum, type SumServices } from './cluster-sums.js';
import { FleetSums, type GroupSelection } from './fleet-sums.js';
import { GroupScan, type Detail } from './group-scan.js';
import { periodsOf, type Period } from './periods.js';

export interface Metric {
  resource: Resource;
  field: SeriesField;
}

/** How to read a metric. */
interface Reading {
  /** The longest period that may be summed as a whole. With 0, each round is summed. */
  wholeMs: number;
  /** Reads only the end of the window. */
  newestOnly?: boolean;
  detail?: Detail;
}

interface ClusterSource {
  members: Members;
  sums: ClusterSums;
  storedForms: StoredForms;
}

interface PercentileRequest {
  id: string;
  percent: number;
}

/** The metrics that a component has whenever it is measured. */
const WORKING_SET = { resource: memory, field: memory.storedField('workingSetBytes') as SummedField };
const STORAGE_USED = { resource: storage, field: storage.storedField('usedBytes') as SummedField };

const PERIODS_AT_ONCE = 4;
/** A whole day's sums are small, so a few clusters can be read a month at a time. */
const WHOLE_CLUSTER_PERIODS_AT_ONCE = 32;
const SCANS_AT_ONCE = 4;
/** A percentile holds every value, so only this many are gathered at once. Each takes about this much heap. */
const PERCENTILES = { samples: 500_000, sampleBytes: 64 };

function readingFor(figure: Figure): Reading {
  if (figure === Statistic.AVERAGE || figure === Statistic.TOTAL) return { wholeMs: DAY_MS };
  return { wholeMs: 0, newestOnly: figure === Statistic.LATEST || figure === 'LATEST_AT' };
}

const keyOf = ({ resource, field }: Metric, { wholeMs, newestOnly = false, detail }: Reading): string =>
  [resource.name, field.id, wholeMs, newestOnly, detail].join();

function selectionOf(ids: readonly string[]): GroupSelection {
  const byClusterPart = groupBy(ids.map(partsOfGroupId), ([clusterPart]) => clusterPart);
  return new Map([...byClusterPart].map(([part, all]) => [part, new Set(all.map(([, group]) => group))]));
}

/** Computes the series of groups across clusters, for one request. The reads for a page's groups are batched. */
export class GroupTotals {
  private readonly clusters: ClusterSource[];
  private readonly loaders = new Memo<(id: string) => Promise<GroupScan>>();
  private readonly percentileLoaders = new Memo<(asked: PercentileRequest) => Promise<number | null>>();
  /** The scans of every group, which also serve the groups of a page. */
  private readonly fullScans = new Map<string, Promise<GroupScan>>();
  private readonly limit = pLimit(SCANS_AT_ONCE);

  /** Finds the groups that were measured. */
  readonly listing = once(() =>
    this.scanAll(this.level === Level.CLAIM ? STORAGE_USED : WORKING_SET, { wholeMs: DAY_MS }),
  );

  constructor(
    readonly window: FleetWindow,
    clusters: readonly (ClusterWindow & { members: Members })[],
    readonly level: Level,
    services: SumServices,
  ) {
    this.clusters = clusters.map((cluster) => ({
      members: cluster.members,
      sums: new ClusterSums(cluster, services),
      storedForms: cluster.windowHistory.source(cpu).storedForms,
    }));
  }

  /** Reads a statistic of every group. */
  ranking(metric: Metric, statistic: Statistic): Promise<GroupScan> {
    return this.scanAll(metric, readingFor(statistic));
  }

  async figure(id: string, metric: Metric, figure: Figure): Promise<number | null> {
    return (await this.load(id, metric, readingFor(figure))).figure(id, figure);
  }

  async measuredSeconds(id: string, metric: Metric): Promise<number> {
    return (await this.load(id, metric, readingFor(Statistic.AVERAGE))).measuredSeconds(id);
  }

  async stepValues(id: string, metric: Metric, by: Statistic): Promise<(index: number) => number | null> {
    const { stepMs } = this.window.window;
    const fits = (lengthMs: number): boolean => stepMs % lengthMs === 0 && lengthMs <= readingFor(by).wholeMs;
    const wholeMs = [DAY_MS, HOUR_MS].find(fits) ?? 0;
    return (await this.load(id, metric, { wholeMs, detail: 'steps' })).stepValues(id, by);
  }

  /** Returns null if some samples have expired. */
  percentile(id: string, metric: Metric, percent: number): Promise<number | null> {
    if (this.window.clusters.some(({ windowHistory }) => windowHistory.hasExpiredSamples))
      return Promise.resolve(null);
    return this.percentileLoaders.get([metric.resource.name, metric.field.id], () =>
      batched((asked) => this.window.axis.withinBudget(asked.length, () => this.percentiles(metric, asked))),
    )({ id, percent });
  }

  private async percentiles(metric: Metric, asked: readonly PercentileRequest[]) {
    const days = this.clusters.flatMap(({ storedForms }) => storedForms.days);
    const { start, end } = this.window.window;
    const seconds = Math.min(
      (end - start) / 1000,
      (uniq(days.map((day) => day.start)).length * DAY_MS) / 1000,
    );
    const rounds = 1 + seconds / Math.min(...uniq(days.flatMap(({ intervals }) => intervals)));
    const values: (number | null)[] = [];
    for (const some of chunk(asked, Math.ceil(PERCENTILES.samples / rounds))) {
      const selection = selectionOf(some.map(({ id }) => id));
      await withMemory(some.length * rounds * PERCENTILES.sampleBytes, async () => {
        const scan = await this.scan(metric, { wholeMs: 0, detail: 'distribution' }, selection);
        for (const { id, percent } of some) values.push(scan.percentile(id, percent));
      });
    }
    return values;
  }

  private load(id: string, metric: Metric, reading: Reading): Promise<GroupScan> {
    const key = keyOf(metric, reading);
    const loader = this.loaders.get(key, () =>
      batched(async (ids: readonly string[]) => {
        const scan = await this.window.axis.withinBudget(
          ids.length,
          () => this.fullScans.get(key) ?? this.scan(metric, reading, selectionOf(ids)),
        );
        const valuesEach = reading.detail ? stepCount(this.window.window) / 10 : 1;
        const results = ids.map(() => scan);
        return currentWork()?.reply.pace(results, () => valuesEach) ?? results;
      }),
    );
    return loader(id);
  }

  private scanAll(metric: Metric, reading: Reading): Promise<GroupScan> {
    const key = keyOf(metric, reading);
    const scan = this.fullScans.get(key) ?? this.scan(metric, reading);
    this.fullScans.set(key, scan);
    return scan;
  }

  private async scan(metric: Metric, reading: Reading, selection?: GroupSelection): Promise<GroupScan> {
    const { resource, field } = metric;
    const sources = resource.sourcesOf(field) as SummedField[];
    const scan = new GroupScan(field, sources, this.window.window, reading.detail);
    const span = visibleSpan(this.window.window);
    if (reading.newestOnly) span.start = (await this.listing()).newestTime ?? span.end;
    // Rollups cannot say whether every member had a limit, or which was the highest, in each round.
    const wholeMs = sources.every(isPlainSum) ? reading.wholeMs : 0;
    const days = this.clusters.flatMap(({ storedForms }) => storedForms.days.map(({ start }) => start));
    const breaks = this.clusters.flatMap(({ members }) => members.breaks);
    const periods = periodsOf(span, days, breaks, (day) => wholeMs || (this.hasExpired(day) ? HOUR_MS : 0));
    const wholeAtOnce = wholeMs === DAY_MS ? WHOLE_CLUSTER_PERIODS_AT_ONCE / (this.clusters.length || 1) : 0;
    return this.limit(async () => {
      for (const some of chunk(periods, Math.max(PERIODS_AT_ONCE, Math.floor(wholeAtOnce)))) {
        const read = await Promise.all(
          some.map((period) => this.readPeriod(resource, sources, period, wholeMs > 0, selection)),
        );
        for (const { start, bucketMs, sums } of read) await scan.addPeriod(start, bucketMs, sums);
      }
      return scan;
    });
  }

  /** Whether any cluster has only rollups of a day. */
  private hasExpired(day: number): boolean {
    return this.clusters.some(({ storedForms }) =>
      storedForms.days.some(({ start, hasSamples }) => start === day && !hasSamples),
    );
  }

  private async readPeriod(
    resource: Resource,
    fields: readonly SummedField[],
    period: Period,
    mayBeWhole: boolean,
    selection: GroupSelection | undefined,
  ): Promise<{ start: number; bucketMs: number; sums: FleetSums[] }> {
    const day = floorTo(period.start, DAY_MS);
    const hasDay = ({ storedForms }: ClusterSource) => storedForms.days.some(({ start }) => start === day);
    const hasExpired = this.hasExpired(day);
    const isWhole = hasExpired || (mayBeWhole && period.bucketMs >= HOUR_MS);

    const readAll = (resource: Resource, fields: readonly SummedField[]) =>
      Promise.all(
        this.clusters.map(async (cluster) => {
          const { members, sums, storedForms } = cluster;
          const source = hasDay(cluster) && members.sourceFor(period, resource, fields);
          if (!source) return [];
          const needsRounds = !isWhole || (hasBreakIn(members, period) && hasSamplesAt(storedForms, day));
          return Promise.all(
            fields.map((field) => sums[needsRounds ? 'rounds' : 'whole'](source, resource, field, period)),
          );
        }),
      );
    const byCluster = await readAll(resource, fields);
    // Only members with GPUs have rows for them. In a cluster that has any, the other members are known to have none.
    const needsZeros =
      resource === gpu &&
      fields.every((field) => gpu.levelsOf(field).includes(this.level)) &&
      byCluster.flat().some(({ seconds }) => seconds.some(Boolean));
    const present = needsZeros ? await readAll(WORKING_SET.resource, [WORKING_SET.field]) : [];
    const bucketMs =
      hasExpired || mayBeWhole
        ? period.bucketMs
        : byCluster
            .flat()
            .map((sums) => sums.bucketMs)
            .reduce(greatestCommonDivisor, HOUR_MS);
    const sums = fields.map((field) => new FleetSums(field, period, bucketMs, selection));
    // Clusters are added in order, so that sums do not depend on which read finished first.
    for (const [cluster, { members }] of this.clusters.entries()) {
      for (const [index, ofField] of (byCluster[cluster] ?? []).entries())
        await sums[index]?.add(cluster, members, ofField, present[cluster]?.[0]);
    }
    return { start: period.start, bucketMs, sums };
  }
}
