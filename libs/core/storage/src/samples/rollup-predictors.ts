// How a rollup's columns follow from one another. A stored column names its predictor by position, so a predictor must
// never change or move. The seconds and the sum depend on nothing, because averages are read most often.
import { uniq } from 'es-toolkit';
import type { Resource } from '#core/processing';
import { orNaN } from '#platform/common';
import { NO_COLUMN, nulls } from '../codec/column.js';
import type { Predictor } from '../codec/predicted-column.js';

/** A field's columns, in order of id. */
export const AGGREGATE_COLUMNS = ['seconds', 'sum', 'min', 'max', 'latest', 'latestAt'] as const;
/** The columns of a weighted ratio, which has two more. */
export const WEIGHTED_COLUMNS = [...AGGREGATE_COLUMNS, 'weight', 'weightedSum'] as const;
const [SECONDS, SUM, MIN, LATEST] = [0, 1, 2, 4];

/** Returns one of a field's columns. */
export type Columns = (column: number) => readonly number[];

/** Returns the id of the field that a ratio divides, or undefined for any other field. */
export function dividendOf(resource: Resource, id: number): number | undefined {
  const field = resource.series.find((candidate) => candidate.id === id);
  return field?.kind === 'ratio' ? resource.storedField(field.of).id : undefined;
}

/** Returns the ids of the fields that are needed to decode a field, or to derive it if a rollup lacks it. */
function sourcesOf(resource: Resource, id: number): number[] {
  const field = resource.series.find((candidate) => candidate.id === id);
  if (field?.kind !== 'ratio') return [];
  return (field.addedLater ? [field.of, field.to] : [field.of]).map((name) => resource.storedField(name).id);
}

/** Returns the fields with all those that are needed to decode them. */
export const withDividends = (resource: Resource, fields: readonly number[]): number[] =>
  uniq([...fields, ...fields.flatMap((id) => sourcesOf(resource, id))]);

/** Returns the predictors of a field's part. Only a ratio has a `dividend`. */
export function rollupPredictors(own: Columns, dividend: Columns): Predictor[] {
  const isSample = (column: number): boolean => column >= MIN && column <= LATEST;
  const mean = (column: number): readonly number[] => {
    if (!isSample(column)) return NO_COLUMN;
    const [seconds, sums] = [own(SECONDS), own(SUM)];
    const means = nulls(sums.length);
    for (let row = 0; row < sums.length; row++) means[row] = orNaN(sums[row]) / orNaN(seconds[row]);
    return means;
  };
  // While its divisor is constant, a ratio is proportional to its dividend.
  const likeDividend = (column: number): readonly number[] => {
    const values = isSample(column) ? dividend(column) : NO_COLUMN;
    if (values.length === 0) return NO_COLUMN;
    const [dividendSums, sums] = [dividend(SUM), own(SUM)];
    const ratios = nulls(sums.length);
    for (let row = 0; row < sums.length; row++) {
      const sum = orNaN(sums[row]);
      ratios[row] = sum && (sum / orNaN(dividendSums[row])) * orNaN(values[row]);
    }
    return ratios;
  };
  return [{ estimate: mean }, { estimate: likeDividend }];
}
