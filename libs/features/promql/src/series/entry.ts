import type { Abstract, Type } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import type { Level } from '#core/processing';
import type { ListedComponent, NameChoices, Span, StoredForms } from '#core/storage';
import type { Labels, Matcher, Series, SeriesSelection } from '../engine/source.js';
import type { Grid } from './grid.js';

export interface MetricMetadata {
  name: string;
  type: 'gauge' | 'counter';
  help: string;
}

/** The column of the catalog that each label repeats, such as `{ container: 'name' }`. */
export type LabelColumns = Readonly<Record<string, keyof NameChoices>>;

/** One selector's read of one cluster. Its matchers on `__name__` and `cluster` have been applied, and are left out. */
export interface ClusterRead extends SeriesSelection {
  /** Its `visibleNamespaces` must limit every read. */
  readonly cluster: Cluster;
  /** Only the labels will be used, so series need no samples. */
  readonly labelsOnly: boolean;
  /** The times to read, which end before any unfinished round. */
  readonly span: Span;
  readonly storedForms: StoredForms;
  /** The start of the earliest selector of the same query. */
  readonly queryStartMs: number;
  /** Whether the matchers accept these labels. */
  accepts(labels: Labels): boolean;
  /** Returns the finished rounds that the selector's steps can read. A sample's time is the start of its round's slot. */
  grid(options?: { withRollups?: boolean }): Promise<Grid>;
  /** Returns the visible components that existed in the span, and whose columns the matchers accept. */
  components(level: Level, columns: LabelColumns): Promise<readonly ListedComponent[]>;
  /** Returns a read of the same cluster that differs in these ways. */
  with(changes: Partial<SeriesSelection>): ClusterRead;
  /** Reads another entry of the table, with other matchers. */
  select(name: string, matchers: readonly Matcher[]): Promise<readonly Series[]>;
  /** Returns any provider of the server. */
  provider<Provider>(type: Type<Provider> | Abstract<Provider>): Provider;
}

/** An entry of the table of series: one metric name. */
export interface SeriesEntry extends MetricMetadata {
  /** Entries with the same key list the same label sets, so a search for labels reads only one of them. */
  labelsKey?: string;
  /** Whether a key that is limited to namespaces also sees the series that have no namespace. */
  isForEveryKey?: boolean;
  /**
   * Returns one cluster's series, of which no two have the same labels. The caller adds `__name__` and `cluster`, and
   * drops the series that the matchers reject or that are outside the visible namespaces.
   */
  read(read: ClusterRead): Promise<readonly Series[]>;
}
