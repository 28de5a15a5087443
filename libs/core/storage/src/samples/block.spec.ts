import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import fc from 'fast-check';
import { cpu, memory, network, resources, storage, WHOLE } from '#core/processing';
import { packageRoot } from '#platform/config';
import { packTable } from '../codec/packed-table.js';
import { openParts } from '../codec/parts.js';
import { withSources } from './block-predictors.js';
import { Block, BLOCK_INDEX, packBlock } from './block.js';
import { Frame } from './frame.js';
import { mergeFrames } from './merge-frames.js';
import { withDividends } from './rollup-predictors.js';
import { Rollup, ROLLUP_INDEX, RollupBuilder } from './rollup.js';
import { COLUMN, columnsOf, fieldCells, weightCells } from './samples.js';
import { Statistics } from './statistics.js';

const START = Date.UTC(2026, 2, 2);
const SERIES = [
  [7, WHOLE],
  [7, 'eth0'],
  [9, WHOLE],
];
const ROUNDS = 16;

/** Returns a series' plausible values by round and column id, from which every predictor gains. */
function plausibleValues(resource, series) {
  const noise = (round, salt, size) => ((round + 3) ** 3 * (7919 + 104_729 * (salt + 40 * series))) % size;
  let [before, total] = [START - 60_000, 5e9];
  return range(ROUNDS).map((round) => {
    const time = START + 60_000 * round - 1000 * noise(round, 0, 13);
    const [elapsed, level] = [time - before, 50_000 + noise(round, 1, series === 0 ? 101 : 30_011)];
    const increase = level * elapsed + noise(round, 2, 499);
    [before, total] = [time, total + increase];
    const valueOf = ({ kind, name, id, scale }) => {
      if (kind === 'counter') return total;
      if (kind === 'rate')
        return name === 'usageCores' ? level : Math.round(((increase * 1000) / elapsed) * scale);
      if (kind === 'setting') return 250_000;
      return 4096 * ((name === 'availableBytes' ? 1e6 - level : level) + noise(round, id, 5));
    };
    const stored = Object.fromEntries(resource.stored.map((field) => [field.id, valueOf(field)]));
    return { [COLUMN.flags]: 1, [COLUMN.time]: time, [COLUMN.startTime]: START - 1e6, ...stored };
  });
}

/** `values[series][round]` is undefined where the series has no row. */
const framesOf = (resource, values) =>
  range(ROUNDS).map((round) => {
    const present = range(SERIES.length).filter((series) => values[series][round]);
    const blob = packTable({
      rowCount: present.length,
      names: SERIES.map(([, device]) => device),
      columns: [
        [COLUMN.component, present.map((series) => SERIES[series][0])],
        [COLUMN.device, present],
        ...columnsOf(resource).map((id) => [id, present.map((series) => values[series][round][id] ?? NaN)]),
      ],
    });
    const start = START + 60_000 * round;
    return new Frame({ start, seconds: 60, collectedAt: start + 250 }, blob);
  });

/** Opens only the parts that a query would fetch. */
const fetched = (joined, ids) => (id) => (ids.includes(id) ? openParts(joined)(id) : undefined);

function expectBlockOf(resource, values, joined) {
  for (const id of columnsOf(resource)) {
    const block = new Block(resource, fetched(joined, [...BLOCK_INDEX, ...withSources(resource, [id])]));
    const read = SERIES.map(([component, device]) => {
      const index = block.components.findIndex(
        (each, at) => each === component && block.device(at) === device,
      );
      return range(ROUNDS).map((round) => block.cells(id)(index)[round] ?? NaN);
    });
    expect(read).toEqual(values.map((rounds) => rounds.map((row) => row?.[id] ?? NaN)));
  }
}

function expectRollupOf(resource, frames, joined, fields = resource.series) {
  for (const field of fields) {
    const ids = [...ROLLUP_INDEX, ...withDividends(resource, [field.id])];
    const rollup = new Rollup(resource, START, fetched(joined, ids));
    for (const [row, component] of rollup.components.entries()) {
      const expected = new Statistics(field);
      for (const frame of frames) {
        const series = frame.components.findIndex(
          (each, at) => each === component && frame.device(at) === WHOLE,
        );
        expected.add(
          frame.rounds,
          fieldCells(resource, field, frame)(series),
          0,
          1,
          weightCells(resource, field, frame)?.(series),
        );
      }
      expect(rollup.aggregates(field)(row)).toEqual(
        expected.seconds > 0 ? { ...expected, measure: {} } : undefined,
      );
    }
  }
}

function packRollup(resource, frames) {
  const builder = new RollupBuilder(resource, resource.series);
  builder.addSamples(mergeFrames(frames));
  return builder.pack();
}

const calmValues = (resource) => range(SERIES.length).map((series) => plausibleValues(resource, series));

/** Each of these changes one column of a series in one round, or from that round on. */
const MISHAPS = {
  null: (rows, round, id) => rows[round] && (rows[round][id] = NaN),
  noRow: (rows, round) => (rows[round] = undefined),
  repeat: (rows, round) => (rows[round] = rows[round - 1] && { ...rows[round - 1] }),
  reset: (rows, round, id) => shift(rows, round, id, -(rows[round]?.[id] || 0)),
  huge: (rows, round, id) => shift(rows, round, id, 2 ** 53),
  larger: (rows, round, id) => shift(rows, round, id, 2 ** 64),
  clockBack: (rows, round) => shift(rows, round, COLUMN.time, -3_600_000),
  clockAhead: (rows, round) => shift(rows, round, COLUMN.time, 1e13),
};

function shift(rows, round, id, amount) {
  for (const row of rows.slice(round)) if (row) row[id] = Math.max(0, row[id] + amount);
}

test.each(resources)(
  '$name reads back exactly from a block and a rollup, whatever happens in the hour',
  (resource) => {
    const mishap = fc.tuple(
      fc.constantFrom(...Object.keys(MISHAPS)),
      fc.nat(SERIES.length - 1),
      fc.nat(ROUNDS - 1),
      fc.constantFrom(...columnsOf(resource)),
    );
    fc.assert(
      fc.property(fc.array(mishap, { maxLength: 30, size: 'max' }), (mishaps) => {
        const values = calmValues(resource);
        for (const [name, series, round, id] of mishaps) MISHAPS[name](values[series], round, id);
        const frames = framesOf(resource, values);
        expectBlockOf(resource, values, packBlock(resource, mergeFrames(frames)));
        expectRollupOf(resource, frames, packRollup(resource, frames));
      }),
      { seed: 20270102, numRuns: 30 * Number(process.env.FUZZ_FACTOR ?? 1) },
    );
  },
);

// Round trips cannot notice a change to a predictor, because it changes the writer and the reader alike.
test.each([cpu, memory, network, storage])(
  '$name reads the same from bytes that were stored in format 3',
  (resource) => {
    const path = join(packageRoot, 'libs/core/storage/src/samples/format-3.json');
    const stored = JSON.parse(readFileSync(path, 'utf8'))[resource.name];
    const [block, rollup] = [stored.block, stored.rollup].map(({ offsets, data }) => ({
      offsets: offsets.split(' ').map(Number),
      data: Buffer.from(data, 'base64'),
    }));
    // Metrics that were declared later read as null.
    const isStored = ({ id }) => openParts(rollup)(id) ?? openParts(block)(id);
    const values = calmValues(resource);
    for (const { id } of resource.stored.filter((field) => !isStored(field)))
      for (const row of values.flat()) row[id] = NaN;
    expectBlockOf(resource, values, block);
    expectRollupOf(resource, framesOf(resource, values), rollup, resource.series.filter(isStored));
  },
);

test.each([cpu, memory])(
  'a rollup of $name from before requestOfAllocatable has it wherever it is certain',
  (resource) => {
    const field = resource.seriesField('requestOfAllocatable');
    const [request, allocatable] = resource.sourcesOf(field);
    const values = calmValues(resource);
    for (const [series, rounds] of values.entries()) {
      for (const [round, row] of rounds.entries()) {
        row[request.id] = 1000 * (1 + ((round * 5) % 7));
        row[allocatable.id] = series === 2 && round > 8 ? 16_000 : 8000;
      }
    }
    const joined = packRollup(resource, framesOf(resource, values));
    const ids = [...ROLLUP_INDEX, ...withDividends(resource, [field.id])];
    const aggregatesFrom = (parts) => new Rollup(resource, START, fetched(joined, parts)).aggregates(field);
    const [stored, derived] = [ids, ids.filter((id) => id !== field.id)].map(aggregatesFrom);
    expect(derived(0)).toEqual(stored(0));
    expect([stored(0).max, stored(1).max, derived(1)]).toEqual([0.875e9, 0.875e9, undefined]);
  },
);
