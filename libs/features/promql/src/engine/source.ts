/** A series' labels, with its name in `__name__`. A label with an empty value must be left out. */
export type Labels = Readonly<Record<string, string>>;

export type MatchOperator = '=' | '!=' | '=~' | '!~';

export interface Matcher {
  readonly name: string;
  readonly operator: MatchOperator;
  readonly value: string;
  /**
   * Every value that `=` or `=~` accepts, or that `!=` or `!~` rejects. It is null for a regular expression that is more
   * than an alternation of literals.
   */
  readonly literals: readonly string[] | null;
  /** A missing label has the value ''. */
  matches(value: string): boolean;
}

/** Times are in milliseconds since the epoch. The engine never changes the arrays, so series may share them. */
export interface Series {
  /** No two series of one selection may have the same labels. */
  readonly labels: Labels;
  /** Strictly ascending. */
  readonly times: Float64Array;
  readonly values: Float64Array;
  /** Staleness markers, ascending. From each of these times, the series has no value until its next sample. */
  readonly ends?: readonly number[];
  /** How long a sample stays current, for series that are too sparse for the usual five minutes. */
  readonly lookbackMs?: number;
}

/** A source may ignore these. */
export interface SelectionHints {
  /** The time between evaluations, or 0 if there is only one. */
  readonly stepMs: number;
  /** The window of a range selector, or 0 for an instant selector. */
  readonly rangeMs: number;
  /** The function that the selector is an argument of. */
  readonly func: string | null;
}

export interface SeriesSelection {
  /** The source must apply all of them. */
  readonly matchers: readonly Matcher[];
  /** Both ends are included. The lookback is already subtracted. Samples outside the range are ignored. */
  readonly startMs: number;
  readonly endMs: number;
  readonly hints: SelectionHints;
  readonly signal: AbortSignal;
  /** Counts what is about to be read, so that a query can be refused early. It throws if that is past the query's limits. */
  reserve(series: number, samples: number): void;
}

/** Where the engine reads series from. It makes a query's selections concurrently. */
export interface SeriesSource {
  select(selection: SeriesSelection): Promise<readonly Series[]>;
}
