import type { Abstract, Type } from '@nestjs/common';
import type { ModuleRef } from '@nestjs/core';
import type { Cluster } from '#core/clusters';
import type { Level } from '#core/processing';
import {
  Catalog,
  ceilTo,
  ColumnReader,
  floorTo,
  hasSamplesAt,
  HistoryCache,
  type ListedComponent,
  type NameChoices,
  type Span,
  type StoredForms,
} from '#core/storage';
import { seesNamespace } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { matchesAll } from '../engine/matchers.js';
import { DEFAULT_LIMITS } from '../engine/query.js';
import type { Labels, Matcher, SelectionHints, Series, SeriesSelection } from '../engine/source.js';
import { listedValues } from './aliases.js';
import type { ClusterRead, LabelColumns, SeriesEntry } from './entry.js';
import { currentForMs, Grid, LOOKBACK_MS, readBySteps, type Period } from './grid.js';

const COMPONENTS_PER_PAGE = 10_000;
const COMPONENT_BYTES = 400;

/** What all reads of one cluster for one selector share. */
export interface ReadContext {
  providers: ModuleRef;
  table: ReadonlyMap<string, SeriesEntry>;
  cluster: Cluster;
  storedForms: StoredForms;
  labelsOnly: boolean;
  queryStartMs: number;
}

/** Reads a cluster's stored history for the entries of the table. */
export class StoredRead implements ClusterRead {
  readonly cluster: Cluster;
  readonly labelsOnly: boolean;
  readonly storedForms: StoredForms;
  readonly queryStartMs: number;
  readonly matchers: readonly Matcher[];
  readonly startMs: number;
  readonly endMs: number;
  readonly hints: SelectionHints;
  readonly signal: AbortSignal;
  readonly span: Span;

  constructor(
    private readonly context: ReadContext,
    private readonly selection: SeriesSelection,
  ) {
    ({
      cluster: this.cluster,
      labelsOnly: this.labelsOnly,
      storedForms: this.storedForms,
      queryStartMs: this.queryStartMs,
    } = context);
    ({
      matchers: this.matchers,
      endMs: this.endMs,
      startMs: this.startMs,
      hints: this.hints,
      signal: this.signal,
    } = selection);
    const start = Math.max(this.startMs, this.storedForms.start);
    this.span = {
      start,
      end: Math.max(start, Math.min(this.endMs + 1, this.storedForms.version.finalUntil)),
    };
  }

  reserve(series: number, samples: number): void {
    this.selection.reserve(series, samples);
  }

  accepts(labels: Labels): boolean {
    return matchesAll(this.matchers, labels);
  }

  provider<Provider>(type: Type<Provider> | Abstract<Provider>): Provider {
    return this.context.providers.get(type, { strict: false });
  }

  with(changes: Partial<SeriesSelection>): StoredRead {
    const { matchers, startMs, endMs, hints, signal } = this;
    const reserve = this.reserve.bind(this);
    return new StoredRead(this.context, { matchers, startMs, endMs, hints, signal, reserve, ...changes });
  }

  async select(name: string, matchers: readonly Matcher[]): Promise<readonly Series[]> {
    const entry = this.context.table.get(name);
    return entry ? this.with({ matchers }).entry(entry) : [];
  }

  /** Returns those of an entry's series that the matchers accept and the caller may see. */
  async entry(entry: SeriesEntry): Promise<Series[]> {
    this.signal.throwIfAborted();
    const scope = { namespaces: this.cluster.visibleNamespaces };
    const kept: Series[] = [];
    await new TimeSlice().forEach(await entry.read(this), (series) => {
      const { labels } = series;
      const isVisible = entry.isForEveryKey || seesNamespace(scope, labels.namespace);
      if (isVisible && this.accepts(labels)) kept.push(series);
    });
    return kept;
  }

  async grid({ withRollups = false } = {}): Promise<Grid> {
    const { storedForms, span } = this;
    const start = Math.max(
      span.start - HOUR_MS,
      storedForms.days.find(({ hasSamples }) => hasSamples)?.start ?? Infinity,
    );
    const rounds =
      start < span.end
        ? await this.provider(ColumnReader).rounds(storedForms.version, { ...span, start })
        : [];
    const periods: Period[] = withRollups ? expiredHours(storedForms) : [];
    rounds.forEach((round, index) => {
      const { start, seconds } = round;
      const sincePreviousMs = start - (rounds[index - 1]?.start ?? start - seconds * 1000);
      if (hasSamplesAt(storedForms, start)) periods.push({ start, seconds, sincePreviousMs, round });
    });
    // The selection allows for Prometheus' lookback, but the samples of a long period are current for longer.
    const isInSpan = (period: Period): boolean =>
      period.start < span.end && period.start + currentForMs(period) - LOOKBACK_MS >= span.start;
    return new Grid(readBySteps(periods.filter(isInSpan), this));
  }

  async components(level: Level, columns: LabelColumns): Promise<ListedComponent[]> {
    const choices: NameChoices = {};
    for (const [label, column] of Object.entries(columns)) {
      const values = listedValues(this.matchers, label);
      // PostgreSQL refuses NUL in text, and no name has one. An empty value stands for null.
      if (values && !values.includes('')) choices[column] = values.filter((value) => !value.includes('\0'));
    }
    const tests = this.matchers.flatMap((matcher) =>
      Object.hasOwn(columns, matcher.name)
        ? [[columns[matcher.name] as keyof NameChoices, matcher] as const]
        : [],
    );
    const { start, end } = this.span;
    const found: ListedComponent[] = [];
    for (let after = 0, isLast = false; !isLast;) {
      const page = await this.page(level, choices, after);
      await new TimeSlice().forEach(page, (component) => {
        const existed = component.firstSeenAt < end && (component.goneAt ?? Infinity) > start;
        if (existed && tests.every(([column, matcher]) => matcher.matches(component[column] ?? '')))
          found.push(component);
      });
      // Entries reserve the series that they read. This only refuses a list that is already too long.
      if (found.length > DEFAULT_LIMITS.maxSeries) this.reserve(found.length, 0);
      after = page.at(-1)?.id ?? 0;
      isLast = page.length < COMPONENTS_PER_PAGE;
    }
    return found;
  }

  /** The span is widened to whole hours, so that a dashboard's panels and refreshes share the page. */
  private page(level: Level, choices: NameChoices, after: number): Promise<ListedComponent[]> {
    const { cluster, span } = this;
    const during = { start: floorTo(span.start, HOUR_MS), end: ceilTo(span.end + 1, HOUR_MS) };
    return this.provider(HistoryCache).ofCatalog(this.storedForms.version, {
      key: `listed ${JSON.stringify([level, cluster.visibleNamespaces, during, choices, after])}`,
      load: () =>
        this.provider(Catalog).list({ cluster, level, during }, choices, {
          after,
          limit: COMPONENTS_PER_PAGE,
        }),
      bytesOf: ({ length }) => COMPONENT_BYTES * length,
    });
  }
}

/** Returns the hours that have only rollups, oldest first. */
const expiredHours = ({ days }: StoredForms): Period[] =>
  days
    .filter(({ hasSamples }) => !hasSamples)
    .flatMap(({ start }) =>
      Array.from({ length: DAY_MS / HOUR_MS }, (_, hour) => ({
        start: start + hour * HOUR_MS,
        seconds: HOUR_MS / 1000,
        sincePreviousMs: HOUR_MS,
        isRollup: true,
      })),
    );
