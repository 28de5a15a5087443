import { Injectable } from '@nestjs/common';
import { partition, range, sum, uniq } from 'es-toolkit';
import { RowFlag, Level, valueAt, WHOLE, type Resource, type SummedField } from '#core/processing';
import { orNaN } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { NO_COLUMN } from '../codec/column.js';
import { hasSamplesAt } from '../rounds/calendar.js';
import { consecutiveRuns, type Span } from '../rounds/slot.js';
import type { Rollup } from '../samples/rollup.js';
import { COLUMN } from '../samples/samples.js';
import { hasRollupsOf, rollupShard } from '../shards.js';
import { planRead, ROLLUP_MS, type RollupPiece } from './read-plan.js';
import { Scanner, type ResourceHistory, type SamplesVisitor } from './scanner.js';
import { changesIn, SummandSet, type Summand } from './summands.js';
import { INCOMPLETE, Sums } from './sums.js';

/** What to add up, and where. */
interface Summation {
  source: ResourceHistory;
  field: SummedField;
  summands: SummandSet;
  sums: Sums;
}

/** As in a cluster's totals, a node without a limit does not make the sum of limits unknown. */
const needsValue = ({ needsEveryMember }: SummedField, { level }: Summand): boolean =>
  needsEveryMember === true && level !== Level.NODE && level !== Level.CLUSTER;

function add(sums: number[], bucket: number, term: number, isWorst: boolean): void {
  const sum = orNaN(sums[bucket]);
  if (Number.isNaN(sum)) sums[bucket] = term;
  else sums[bucket] = isWorst ? Math.max(sum, term) : sum + term;
}

const haveRollups = ({ summands, field }: Summation): boolean =>
  summands.shards.rolledUp.every((shard) => hasRollupsOf(shard, field));

/** Adds up one field for groups of components, by the rules of stored totals. A component can change its group. */
@Injectable()
export class SumReader {
  constructor(private readonly scanner: Scanner) {}

  /** Adds each round of a span to its bucket. The span's samples must not have expired. */
  async addRounds(summation: Summation, span: Span): Promise<void> {
    const { source, field, summands } = summation;
    const { shards, all } = summands;
    if (all.length === 0) return;
    // Digests have no flags, which tell a member without a value from one that was not there.
    const needsFlags = all.some((summand) => needsValue(field, summand));
    const digests = shards.prefersDigests && !needsFlags && haveRollups(summation);
    const columns = [...columnsFor(summation), ...(needsFlags ? [COLUMN.flags] : [])];
    const visit = sampleAdder(summation);
    for (const piece of planRead(source.storedForms, span, { digests })) {
      const scan = { shards: piece.form === 'digests' ? shards.rolledUp : shards.own, columns };
      await this.scanner.piece(source, piece, scan, visit);
    }
  }

  /**
   * Fills the buckets of a span, which are hours or days, from rollups where they suffice. Use it for a field that is not
   * a plain sum only if the samples have expired, because rollups do not say what the members had at the same moment.
   */
  async addWhole(summation: Summation, span: Span): Promise<void> {
    const { source, summands, sums } = summation;
    const { bucketMs } = sums;
    const form = bucketMs === DAY_MS ? 'days' : 'hours';
    const rolledUp = planRead(source.storedForms, span, { [form]: true }).filter(
      (piece) => piece.form === form,
    );
    const isRolledUp = ({ start, end }: Span) =>
      rolledUp.some((piece) => piece.start <= start && end <= piece.end);
    const areAllRolledUp = haveRollups(summation);
    const [simple, others] = partition(
      range(span.start, span.end, bucketMs).map((start) => ({ start, end: start + bucketMs })),
      (bucket) =>
        areAllRolledUp && isRolledUp(bucket) && !summands.changing.some((one) => changesIn(one, bucket)),
    );
    const [mixed, unrolled] = partition(others, isRolledUp);
    await Promise.all([
      ...consecutiveRuns(simple).map((run) => this.addRollups(summation, { ...run, form })),
      ...mixed.map((bucket) => this.addMixed(summation, { ...bucket, form })),
      ...unrolled.map((bucket) => this.addFiner(summation, bucket)),
    ]);
  }

  private async addRollups(summation: Summation, piece: RollupPiece): Promise<void> {
    const { source, summands } = summation;
    if (summands.all.length === 0) return;
    const scan = { shards: summands.shards.rolledUp, columns: columnsFor(summation) };
    await this.scanner.rollups(source, piece, scan, rollupAdder(summation, ROLLUP_MS[piece.form]));
  }

  /** Fills one bucket whose rollups serve only some of the summands. */
  private async addMixed(summation: Summation, bucket: RollupPiece): Promise<void> {
    const { source, field, summands } = summation;
    // Without samples, an hour cannot be divided, so it goes to the group that its member was in halfway through.
    const canDivide = bucket.form === 'days' || hasSamplesAt(source.storedForms, bucket.start);
    const [rolledUp, others] = partition(
      summands.all,
      (summand) => hasRollupsOf(rollupShard(summand), field) && !(canDivide && changesIn(summand, bucket)),
    );
    await this.addRollups({ ...summation, summands: new SummandSet(rolledUp) }, bucket);
    await this.addFiner({ ...summation, summands: new SummandSet(others) }, bucket);
  }

  /** Adds the hours of a day, or the rounds of an hour, to its bucket. */
  private async addFiner(summation: Summation, span: Span): Promise<void> {
    const { field, sums } = summation;
    if (sums.bucketMs !== DAY_MS) return this.addRounds(summation, span);
    const hours = new Sums(span.start, span.end, HOUR_MS);
    await this.addWhole({ ...summation, sums: hours }, span);
    const bucket = sums.bucketAt(span.start);
    sums.measure(bucket, sum(hours.seconds));
    for (const [group, terms] of hours.byGroup) {
      for (const term of terms)
        if (!Number.isNaN(term)) add(sums.of(group), bucket, term, field.worstMember === true);
    }
  }
}

/** Without a value of these kinds, a round was not measured. Without a limit or a request, it still was. */
const INTERMITTENT_KINDS: readonly SummedField['kind'][] = ['rate', 'cadvisor', 'detail'];

/** Returns the field that shows when a component was measured, if that is another one: the resource's usage. */
function witnessOf({ measured: [usage] }: Resource, field: SummedField): SummedField | undefined {
  return field === usage || INTERMITTENT_KINDS.includes(field.kind) ? undefined : usage;
}

const columnsFor = ({ source, field }: Summation): number[] =>
  uniq([field.id, (witnessOf(source.resource, field) ?? field).id]);

function rollupAdder(
  { source, field, summands, sums }: Summation,
  lengthMs: number,
): (rollup: Rollup) => void {
  const { all, index } = summands;
  const witness = witnessOf(source.resource, field);
  const targetAt = summands.targetsIn(sums);
  const isWorst = field.worstMember === true;
  return (rollup) => {
    const { components, start } = rollup;
    const bucket = sums.bucketAt(start);
    const totals = rollup.totals(field);
    let witnessed: readonly number[] | undefined;
    let longest = 0;
    for (let row = 0; row < components.length; row++) {
      const position = index.positionOf(orNaN(components[row]));
      if (position < 0) continue;
      const summand = all[position] as Summand;
      const seconds = orNaN(totals.seconds[row]) || 0;
      const isCluster = summand.level === Level.CLUSTER;
      const needsWitness = witness && (isCluster || needsValue(field, summand));
      const measured = needsWitness ? (witnessed ??= rollup.totals(witness).seconds)[row] || 0 : 0;
      longest = Math.max(longest, seconds, isCluster ? measured : 0);
      const isIncomplete = !isCluster && seconds < measured;
      const target = seconds > 0 || isIncomplete ? targetAt(position, start + lengthMs / 2) : null;
      if (!target) continue;
      if (isIncomplete) target[bucket] = INCOMPLETE;
      else add(target, bucket, orNaN(totals.sums[row]), isWorst);
    }
    sums.measure(bucket, longest);
  };
}

function sampleAdder({ source, field, summands, sums }: Summation): SamplesVisitor {
  const { all, index } = summands;
  const witness = witnessOf(source.resource, field);
  const targetAt = summands.targetsIn(sums);
  const isWorst = field.worstMember === true;
  const countedRounds = new Set<number>();
  const countedSeconds: number[] = [];
  return (samples, from, to) => {
    const { components, rounds } = samples;
    const cells = samples.cells(field.id);
    const buckets = rounds.map(({ start }) => sums.bucketAt(start));
    const isMeasured = rounds.map(() => false);
    let flagCells: typeof cells | undefined;
    for (let series = 0; series < components.length; series++) {
      const position = index.positionOf(orNaN(components[series]));
      if (position < 0 || samples.device(series) !== WHOLE) continue;
      const summand = all[position] as Summand;
      if (witness && summand.level === Level.CLUSTER) {
        const usage = samples.cells(witness.id)(series);
        for (let round = from; round < to; round++)
          isMeasured[round] ||= !Number.isNaN(valueAt(usage, round));
      }
      const values = cells(series);
      const flags = needsValue(field, summand)
        ? (flagCells ??= samples.cells(COLUMN.flags))(series)
        : NO_COLUMN;
      if (values.length === 0 && flags.length === 0) continue;
      for (let round = from; round < to; round++) {
        let term = valueAt(values, round);
        if (Number.isNaN(term)) {
          const flag = valueAt(flags, round);
          if (Number.isNaN(flag) || flag & RowFlag.finished) continue;
          term = INCOMPLETE;
        } else isMeasured[round] = true;
        const slot = rounds[round];
        const target = slot && targetAt(position, slot.start);
        if (target) add(target, buckets[round] ?? 0, term * slot.seconds, isWorst);
      }
    }
    for (const [round, { start, seconds }] of rounds.entries()) {
      if (!isMeasured[round] || countedRounds.has(start)) continue;
      countedRounds.add(start);
      const bucket = buckets[round] ?? 0;
      sums.measure(bucket, (countedSeconds[bucket] = (countedSeconds[bucket] ?? 0) + seconds));
    }
  };
}
