// Turns a stored field into series.
import { sumBy } from 'es-toolkit';
import { WHOLE, type Resource, type SeriesField, type StoredField } from '#core/processing';
import { ColumnReader, floorTo, type ListedComponent } from '#core/storage';
import { currentRequest, TimeSlice } from '#platform/common';
import type { Labels, Series } from '../engine/source.js';
import type { ClusterRead } from './entry.js';
import type { Grid } from './grid.js';

/** A component, and the labels of its series. */
export interface Labelled {
  component: ListedComponent;
  labels: Labels;
}

/** A series' value in each period of a grid, from the index `from` on. NaN means unknown. */
export interface Row extends Labelled {
  device: string;
  from: number;
  values: Float64Array;
}

export interface RowRequest {
  resource: Resource;
  field: SeriesField | StoredField;
  /** Adds a row for each network interface that counts toward the total, with the label `interface`. */
  withInterfaces?: boolean;
}

/** Reads the rows of components. The query's limits are checked first. */
export async function readRows(
  read: ClusterRead,
  grid: Grid,
  found: readonly Labelled[],
  { resource, field, withInterfaces }: RowRequest,
): Promise<Row[]> {
  const targets = found
    .map(({ component, labels }) => {
      const first = grid.periods[grid.countBefore(component.firstSeenAt + 1) - 1];
      // A rollup's hour begins before the first round of a component that appeared in it.
      const start = first ? floorTo(component.firstSeenAt, first.isRollup ? first.seconds * 1000 : 1) : 0;
      return {
        component,
        labels,
        from: grid.countBefore(start),
        to: grid.countBefore(component.goneAt ?? Infinity),
      };
    })
    .filter(({ from, to }) => from < to);
  const samples = sumBy(targets, ({ from, to }) => to - from);
  read.reserve(targets.length, samples);
  const release = await currentRequest()?.holdMemory(samples * Float64Array.BYTES_PER_ELEMENT);
  const columns = await read
    .provider(ColumnReader)
    .read(
      { clusterId: read.cluster.id, resource, storedForms: read.storedForms },
      { field, periods: grid.periods, targets, withInterfaces },
    )
    .finally(release);
  const rows: Row[] = [];
  targets.forEach(({ component, labels, from }, index) => {
    for (const [device, values] of columns[index] ?? [])
      rows.push({
        component,
        labels: device === WHOLE ? labels : { ...labels, interface: device },
        device,
        from,
        values,
      });
  });
  return rows;
}

/** Makes a series of each row that has a value, after letting `change` rewrite the row's values. */
export async function toSeries(
  grid: Grid,
  rows: readonly Row[],
  change?: (row: Row) => void,
): Promise<Series[]> {
  const all: Series[] = [];
  await new TimeSlice().forEach(rows, (row) => {
    change?.(row);
    const series = grid.series(row.labels, row.values, row.from);
    if (series) all.push(series);
  });
  return all;
}

/** Whether a kubelet may have measured the component in the span. A Pending pod has only status. */
export const wasMeasured = ({ span }: ClusterRead, { idleSince }: ListedComponent): boolean =>
  idleSince === null || idleSince > span.start;
