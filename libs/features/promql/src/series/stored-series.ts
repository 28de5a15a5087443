import type { ModuleRef } from '@nestjs/core';
import { clamp, partition } from 'es-toolkit';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { Calendar } from '#core/storage';
import type { Scope } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import { PromqlError } from '../engine/errors.js';
import { labelValue, matchesAll } from '../engine/matchers.js';
import type { Labels, Matcher, Series, SeriesSelection, SeriesSource } from '../engine/source.js';
import { listedValues } from './aliases.js';
import { StoredRead } from './cluster-read.js';
import type { SeriesEntry } from './entry.js';
import { TABLE } from './table.js';

/** Clients ask for times far outside what PostgreSQL can hold. No history is later than this. */
const LATEST_MS = Date.UTC(9000, 0);

export interface LabelSearch {
  /** A series must match any one of them. Without selectors, all series match. */
  selectors: readonly (readonly Matcher[])[];
  startMs: number;
  endMs: number;
  signal: AbortSignal;
  maxSeries: number;
}

/** Receives the series of some entries that have the same label sets. */
type LabelsVisitor = (names: readonly string[], cluster: string, series: readonly Series[]) => Promise<void>;

/** The series that one caller may see. It serves one request. */
export class StoredSeries implements SeriesSource {
  private clusters?: Promise<Cluster[]>;
  private queryStartMs = Infinity;

  constructor(
    private readonly providers: ModuleRef,
    private readonly scope: Scope,
  ) {}

  async select(selection: SeriesSelection): Promise<Series[]> {
    this.queryStartMs = Math.min(this.queryStartMs, selection.startMs);
    const entries = entriesFor(selection.matchers);
    const all: Series[] = [];
    if (entries.length === 0) return all;
    const reads = await this.reads(selection, false);
    await Promise.all(
      reads.map(async (read) => {
        for (const entry of entries) {
          await new TimeSlice().forEach(await read.entry(entry), (series) => {
            const { times, values, ends, lookbackMs } = series;
            const labels = Object.assign({ __name__: entry.name, cluster: read.cluster.name }, series.labels);
            all.push({ labels, times, values, ends, lookbackMs });
          });
        }
      }),
    );
    return all;
  }

  async labelSets(search: LabelSearch): Promise<Labels[]> {
    const found = new Map<string, Labels>();
    await this.search(search, (names, cluster, series) =>
      new TimeSlice().forEach(series, (one) => {
        for (const name of names) {
          const labels = { ...one.labels, __name__: name, cluster };
          found.set(JSON.stringify(labels), labels);
        }
        checkCount(found.size, search);
      }),
    );
    return [...found.values()];
  }

  async labelNames(search: LabelSearch): Promise<string[]> {
    const found = new Set<string>();
    await this.search(search, (_names, _cluster, series) =>
      new TimeSlice().forEach(series, ({ labels }) => {
        for (const name of Object.keys(labels)) found.add(name);
        found.add('__name__').add('cluster');
      }),
    );
    return [...found].sort();
  }

  async labelValues(name: string, search: LabelSearch): Promise<string[]> {
    const found = new Set<string>();
    await this.search(search, async (names, cluster, series) => {
      if (series.length === 0) return;
      if (name === '__name__') for (const one of names) found.add(one);
      else if (name === 'cluster') found.add(cluster);
      else await new TimeSlice().forEach(series, ({ labels }) => found.add(labelValue(labels, name)));
    });
    found.delete('');
    return [...found].sort();
  }

  private async search(search: LabelSearch, visit: LabelsVisitor): Promise<void> {
    const { selectors, startMs, endMs, signal } = search;
    const hints = { stepMs: 0, rangeMs: Infinity, func: null };
    const reserve = (series: number): void => checkCount(series, search);
    for (const matchers of selectors.length > 0 ? selectors : [[]]) {
      const alike = new Map<string, SeriesEntry[]>();
      for (const entry of entriesFor(matchers)) {
        const key = entry.labelsKey ?? entry.name;
        alike.set(key, [...(alike.get(key) ?? []), entry]);
      }
      if (alike.size === 0) continue;
      const reads = await this.reads({ matchers, startMs, endMs, hints, signal, reserve }, true);
      await Promise.all(
        reads.map(async (read) => {
          for (const entries of alike.values()) {
            const series = await read.entry(entries[0] as SeriesEntry);
            await visit(
              entries.map(({ name }) => name),
              read.cluster.name,
              series,
            );
          }
        }),
      );
    }
  }

  /** Returns a read for each visible cluster that the matchers accept and that has history in those days. */
  private async reads(selection: SeriesSelection, labelsOnly: boolean): Promise<StoredRead[]> {
    const { providers } = this;
    const [onCluster, others] = partition(
      selection.matchers.filter(({ name }) => name !== '__name__'),
      ({ name }) => name === 'cluster',
    );
    this.clusters ??= providers.get(ClusterRegistry, { strict: false }).visibleTo(this.scope);
    const clusters = (await this.clusters).filter(({ name }) => matchesAll(onCluster, { cluster: name }));
    // The engine makes a query's earliest selection first.
    const queryStartMs = Math.min(this.queryStartMs, selection.startMs);
    const span = {
      start: clamp(queryStartMs - HOUR_MS, 0, LATEST_MS),
      end: clamp(selection.endMs + 1, 0, LATEST_MS),
    };
    const calendar = providers.get(Calendar, { strict: false });
    const reads = await Promise.all(
      clusters.map(async (cluster) => {
        const storedForms = await calendar.storedForms(cluster.id, span);
        const context = { providers, table: TABLE, cluster, storedForms, labelsOnly, queryStartMs };
        return new StoredRead(context, selection).with({ matchers: others });
      }),
    );
    return reads.filter(({ storedForms }) => storedForms.days.length > 0);
  }
}

function entriesFor(matchers: readonly Matcher[]): SeriesEntry[] {
  const onName = matchers.filter(({ name }) => name === '__name__');
  const named = listedValues(onName, '__name__')?.flatMap((name) => TABLE.get(name) ?? []);
  return (named ?? [...TABLE.values()]).filter(({ name }) => matchesAll(onName, { __name__: name }));
}

function checkCount(count: number, { maxSeries }: LabelSearch): void {
  if (count > maxSeries)
    throw new PromqlError(
      'execution',
      `more than ${maxSeries} series match; add matchers or shorten the range`,
    );
}
