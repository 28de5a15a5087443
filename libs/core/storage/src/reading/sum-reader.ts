import { Injectable } from '@nestjs/common';
import { once, partition, uniq } from 'es-toolkit';
import { RowFlag, Level, valueAt, WHOLE, type Resource, type SummedField } from '#core/processing';
import { HOUR_MS } from '#platform/config';
import { hasSamplesAt } from '../rounds/calendar.js';
import type { Span } from '../rounds/slot.js';
import type { Rollup } from '../samples/rollup.js';
import { COLUMN } from '../samples/samples.js';
import { Statistic } from '../samples/statistics.js';
import { hasRollupsOf, rollupShard, type ComponentLocation } from '../shards.js';
import { IdIndex } from './id-index.js';
import { ShardSet } from './piece-reader.js';
import { planRead, type Form } from './read-plan.js';
import { Scanner, type ResourceHistory, type SamplesVisitor } from './scanner.js';
import { INCOMPLETE, type Sums } from './sums.js';

/** A component, and the groups that it is added to. */
export interface Summand extends ComponentLocation {
  /** Each applies from its start, oldest first. While the group is null, the component counts only toward `seconds`. */
  groups: readonly { start: number; group: string | null }[];
}

function groupAt({ groups }: Summand, time: number): string | null {
  let index = groups.length - 1;
  while (index > 0 && (groups[index]?.start ?? 0) > time) index--;
  return groups[index]?.group ?? null;
}

const changesIn = ({ groups }: Summand, span: Span): boolean =>
  groups.length > 1 && groups.some(({ start }) => start > span.start && start < span.end);

/** As in a cluster's totals, a node without a limit does not make the sum of limits unknown. */
const needsValue = ({ needsEveryMember }: SummedField, { level }: Summand): boolean =>
  needsEveryMember === true && level !== Level.NODE && level !== Level.CLUSTER;

function add(sums: number[], bucket: number, term: number, { worstMember }: SummedField): void {
  const sum = valueAt(sums, bucket);
  if (Number.isNaN(sum)) sums[bucket] = term;
  else sums[bucket] = worstMember ? Math.max(sum, term) : sum + term;
}

/** Returns a function that finds a summand by its id. `summands` are in order of id. */
function finderOf(summands: readonly Summand[]): (id: number) => Summand | undefined {
  const index = new IdIndex(summands);
  return (id) => {
    const position = index.positionOf(id);
    return position < 0 ? undefined : summands[position];
  };
}

/** Adds up one field for groups of components, by the rules of stored totals. A component can change its group. */
@Injectable()
export class SumReader {
  constructor(private readonly scanner: Scanner) {}

  /** Adds the rounds of a span within one hour, each to its own bucket. The hour's samples must not have expired. */
  addRounds(
    source: ResourceHistory,
    span: Span,
    field: SummedField,
    summands: readonly Summand[],
    sums: Sums,
  ): Promise<void> {
    return this.addSamples(source, span, field, summands.toSorted(byId), sums);
  }

  /**
   * Adds to each of `periods` its whole hour or day, which is its only bucket, from rollups where they suffice. Use it for
   * a field that is not a plain sum only if the samples have expired, because rollups do not say what the members had at
   * the same moment.
   */
  async addWhole(
    source: ResourceHistory,
    field: SummedField,
    summands: readonly Summand[],
    periods: readonly Sums[],
  ): Promise<void> {
    const sorted = summands.toSorted(byId);
    const changing = sorted.filter(({ groups }) => groups.length > 1);
    const haveRollups = sorted.every((summand) => hasRollupsOf(rollupShard(summand), field));
    const [hours, others] = partition(
      periods,
      (period) =>
        haveRollups &&
        period.end - period.start === HOUR_MS &&
        planRead(source.storedForms, period, { hours: true })[0]?.form === 'hours' &&
        !changing.some((summand) => changesIn(summand, period)),
    );
    await Promise.all([
      ...consecutiveRuns(hours).map((run) => this.addRollups(source, 'hours', field, sorted, run)),
      ...others.map((period) => this.addCoarsest(source, period, field, sorted, period)),
    ]);
  }

  /** Adds the rollups of consecutive periods, with one scan. */
  private async addRollups(
    source: ResourceHistory,
    form: Form,
    field: SummedField,
    summands: readonly Summand[],
    targets: readonly Target[],
  ): Promise<void> {
    const [first, last] = [targets[0], targets.at(-1)];
    if (!first || !last || summands.length === 0) return;
    const scan = { shards: new ShardSet(summands).rolledUp, columns: columnsFor(source.resource, field) };
    const find = finderOf(summands);
    const lengthMs = first.end - first.start;
    await this.scanner.rollups(source, { form, start: first.start, end: last.end }, scan, (rollup) => {
      const { sums } = targets[(rollup.start - first.start) / lengthMs] as Target;
      addRollup(source.resource, field, rollup, find, rollup.start + lengthMs / 2, sums);
    });
  }

  private async addCoarsest(
    source: ResourceHistory,
    span: Span,
    field: SummedField,
    summands: readonly Summand[],
    sums: Sums,
  ): Promise<void> {
    if (summands.length === 0) return;
    const hasSamples = hasSamplesAt(source.storedForms, span.start);
    const isHour = span.end - span.start === HOUR_MS;
    const [piece] = planRead(source.storedForms, span, { hours: isHour, days: true });
    // Without samples, an hour cannot be divided, so it goes to the group that its member was in halfway through.
    const canDivide = hasSamples || !isHour;
    const [rolledUp, others] = partition(
      summands,
      (summand) =>
        piece?.form === (isHour ? 'hours' : 'days') &&
        hasRollupsOf(rollupShard(summand), field) &&
        !(canDivide && changesIn(summand, span)),
    );
    if (piece) await this.addRollups(source, piece.form, field, rolledUp, [{ ...piece, sums }]);
    if (others.length === 0) return;
    if (isHour) return this.addSamples(source, span, field, others, sums);
    for (let start = span.start; start < span.end; start += HOUR_MS)
      await this.addCoarsest(source, { start, end: start + HOUR_MS }, field, others, sums);
  }

  private async addSamples(
    source: ResourceHistory,
    span: Span,
    field: SummedField,
    summands: readonly Summand[],
    sums: Sums,
  ): Promise<void> {
    if (summands.length === 0) return;
    const shards = new ShardSet(summands);
    // Digests have no flags, which tell a member without a value from one that was not there.
    const needsFlags = summands.some((summand) => needsValue(field, summand));
    const digests =
      shards.prefersDigests && !needsFlags && shards.rolledUp.every((shard) => hasRollupsOf(shard, field));
    const columns = [...columnsFor(source.resource, field), ...(needsFlags ? [COLUMN.flags] : [])];
    const visit = sampleAdder(source.resource, field, finderOf(summands), sums);
    for (const piece of planRead(source.storedForms, span, { digests })) {
      const scan = { shards: piece.form === 'digests' ? shards.rolledUp : shards.own, columns };
      await this.scanner.piece(source, piece, scan, visit);
    }
  }
}

/** A span, and the sums that it is added to. */
type Target = Span & { sums: Sums };

function consecutiveRuns(periods: readonly Sums[]): Target[][] {
  const runs: Target[][] = [];
  for (const sums of periods.toSorted((a, b) => a.start - b.start)) {
    const { start, end } = sums;
    if (runs.at(-1)?.at(-1)?.end !== start) runs.push([]);
    runs.at(-1)?.push({ start, end, sums });
  }
  return runs;
}

const byId = (a: Summand, b: Summand): number => a.id - b.id;

/** Without a value of these kinds, a round was not measured. Without a limit or a request, it still was. */
const INTERMITTENT_KINDS: readonly SummedField['kind'][] = ['rate', 'cadvisor', 'detail'];

/** Returns the field that shows when a component was measured, if that is another one: the resource's usage. */
function witnessOf({ measured: [usage] }: Resource, field: SummedField): SummedField | undefined {
  return field === usage || INTERMITTENT_KINDS.includes(field.kind) ? undefined : usage;
}

const columnsFor = (resource: Resource, field: SummedField): number[] =>
  uniq([field.id, (witnessOf(resource, field) ?? field).id]);

function addRollup(
  resource: Resource,
  field: SummedField,
  rollup: Rollup,
  find: (id: number) => Summand | undefined,
  time: number,
  sums: Sums,
): void {
  const aggregateOf = rollup.aggregates(field, Statistic.TOTAL);
  const witness = witnessOf(resource, field);
  const witnesses = once(() => witness && rollup.aggregates(witness, Statistic.TOTAL));
  const measuredSeconds = (row: number): number => witnesses()?.(row)?.seconds ?? 0;
  for (const [row, id] of rollup.components.entries()) {
    const summand = find(id);
    if (!summand) continue;
    const { seconds = 0, sum = NaN } = aggregateOf(row) ?? {};
    const ofCluster = summand.level === Level.CLUSTER ? measuredSeconds(row) : 0;
    sums.seconds[0] = Math.max(valueAt(sums.seconds, 0), seconds, ofCluster);
    const group = groupAt(summand, time);
    if (group === null) continue;
    if (needsValue(field, summand) && seconds < measuredSeconds(row)) sums.of(group)[0] = INCOMPLETE;
    else if (seconds > 0) add(sums.of(group), 0, sum, field);
  }
}

function sampleAdder(
  resource: Resource,
  field: SummedField,
  find: (id: number) => Summand | undefined,
  sums: Sums,
): SamplesVisitor {
  const witness = witnessOf(resource, field);
  const countedRounds = new Set<number>();
  let countedSeconds = 0;
  return (samples, from, to) => {
    const { components, rounds } = samples;
    const cells = samples.cells(field.id);
    const buckets = rounds.map(({ start }) => sums.bucketAt(start));
    const isMeasured = rounds.map(() => false);
    let flagCells: typeof cells | undefined;
    for (let series = 0; series < components.length; series++) {
      const summand = find(components[series] ?? 0);
      if (!summand || samples.device(series) !== WHOLE) continue;
      if (witness && summand.level === Level.CLUSTER) {
        const usage = samples.cells(witness.id)(series);
        for (let round = from; round < to; round++)
          isMeasured[round] ||= !Number.isNaN(valueAt(usage, round));
      }
      const values = cells(series);
      const flags = needsValue(field, summand)
        ? (flagCells ??= samples.cells(COLUMN.flags))(series)
        : undefined;
      if (values.length === 0 && !flags) continue;
      let group: string | null = null;
      let target: number[] | undefined;
      for (let round = from; round < to; round++) {
        let term = valueAt(values, round);
        if (Number.isNaN(term)) {
          const flag = flags ? valueAt(flags, round) : NaN;
          if (Number.isNaN(flag) || flag & RowFlag.finished) continue;
          term = INCOMPLETE;
        } else isMeasured[round] = true;
        const slot = rounds[round];
        const current = slot ? groupAt(summand, slot.start) : null;
        if (current !== group) target = (group = current) === null ? undefined : sums.of(group);
        if (target && slot) add(target, buckets[round] ?? 0, term * slot.seconds, field);
      }
    }
    for (const [round, { start, seconds }] of rounds.entries()) {
      if (!isMeasured[round] || countedRounds.has(start)) continue;
      countedRounds.add(start);
      countedSeconds += seconds;
      const bucket = buckets[round] ?? 0;
      // The only bucket may have the seconds of a rollup already, which these rounds are part of.
      const measured = sums.seconds.length === 1 ? countedSeconds : seconds;
      sums.seconds[bucket] = Math.max(valueAt(sums.seconds, bucket), measured);
    }
  };
}
