import type { Labels, SeriesSource } from './source.js';

export interface QueryLimits {
  readonly timeoutMs: number;
  /** Series that a query reads, over all of its selectors. */
  readonly maxSeries: number;
  /** Samples that a query holds at once, whether read or computed. */
  readonly maxSamples: number;
  /** Steps of a range query. */
  readonly maxSteps: number;
}

export const DEFAULT_LIMITS: QueryLimits = {
  timeoutMs: 30_000,
  maxSeries: 500_000,
  maxSamples: 50_000_000,
  maxSteps: 11_000,
};

export interface QueryOptions {
  readonly source: SeriesSource;
  readonly signal?: AbortSignal;
  readonly limits?: Partial<QueryLimits>;
}

/** Times are whole milliseconds since the epoch. */
export interface QueryRange {
  readonly startMs: number;
  readonly endMs: number;
  readonly stepMs: number;
}

export interface ResultSeries {
  readonly labels: Labels;
  readonly times: Float64Array;
  readonly values: Float64Array;
}

export type QueryValue =
  | { readonly type: 'scalar'; readonly value: number }
  | { readonly type: 'string'; readonly value: string }
  | { readonly type: 'vector'; readonly samples: readonly { labels: Labels; value: number }[] }
  | { readonly type: 'matrix'; readonly series: readonly ResultSeries[] };

export type QueryResult = QueryValue & { readonly warnings: string[]; readonly infos: string[] };
