// A block is one hour of one shard. It has a part for each column of its frames, and each part has a row for each round
// and a column for each series. Consecutive values of a series are then adjacent, and predict one another.
import { uniq } from 'es-toolkit';
import type { Resource } from '#core/processing';
import { DamagedDataError } from '../codec/bytes.js';
import { NO_COLUMN } from '../codec/column.js';
import { packColumns, packPredicted, packTable } from '../codec/packed-table.js';
import { alignedPart, joinParts, type JoinedParts, type Parts } from '../codec/parts.js';
import { blockPredictors } from './block-predictors.js';
import type { MergedFrames } from './merge-frames.js';
import { COLUMN, columnsOf, type Cells, type RoundStamp, type Samples } from './samples.js';

/** The parts that list the series and the rounds. */
export const BLOCK_INDEX = [COLUMN.component, COLUMN.round];
const ROUND_COLUMN = { start: 0, seconds: 1, collectedAt: 2 };

/** Reads a stored block. */
export class Block implements Samples {
  readonly rounds: readonly RoundStamp[];
  readonly components: readonly number[];
  readonly device: (series: number) => string;

  private readonly readers: (Cells | undefined)[] = [];

  constructor(
    private readonly resource: Resource,
    private readonly parts: Parts,
  ) {
    const [series, rounds] = BLOCK_INDEX.map(parts);
    if (!series || !rounds) throw new DamagedDataError('a block has no index');
    this.components = series.completeColumn(COLUMN.component);
    this.device = (index) => series.name(series.column(COLUMN.device)[index] ?? 0);
    const [seconds, collectedAt] = [
      rounds.completeColumn(ROUND_COLUMN.seconds),
      rounds.column(ROUND_COLUMN.collectedAt),
    ];
    this.rounds = rounds
      .completeColumn(ROUND_COLUMN.start)
      .map((start, index) => ({ start, seconds: seconds[index] ?? 0, collectedAt: collectedAt[index] ?? 0 }));
  }

  cells(column: number): Cells {
    return (this.readers[column] ??= this.readerOf(column));
  }

  private readerOf(column: number): Cells {
    const part = alignedPart(this.parts, column, this.rounds.length);
    const predictors = blockPredictors(this.resource, column, this);
    return (series) => part?.column(series, predictors) ?? NO_COLUMN;
  }
}

/** Packs an hour's samples into a block. */
export function packBlock(resource: Resource, samples: MergedFrames): JoinedParts {
  const { components, rounds } = samples;
  const devices = components.map((_, series) => samples.device(series));
  const names = uniq(devices);
  const nameIndexes = new Map(names.map((name, index) => [name, index]));
  const columns = [
    [COLUMN.component, components],
    [COLUMN.device, devices.map((device) => nameIndexes.get(device) ?? 0)],
  ] as const;
  const stamps = Object.keys(ROUND_COLUMN).map((name) =>
    rounds.map((round) => round[name as keyof RoundStamp]),
  );
  const parts = new Map([
    [COLUMN.component, packTable({ rowCount: components.length, names, columns }, { deflate: true })],
    [COLUMN.round, packColumns(stamps)],
  ]);
  for (const id of columnsOf(resource)) {
    const predictors = blockPredictors(resource, id, samples);
    parts.set(id, packPredicted({ rowCount: rounds.length, columns: samples.allCells(id), predictors }));
  }
  return joinParts(parts);
}
