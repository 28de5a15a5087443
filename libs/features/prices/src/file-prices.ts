// Keeps the prices in line with the configuration file. A history is the prices of one cluster and node selector.
import type { DateTime } from 'luxon';
import type { EntityManager, Repository } from 'typeorm';
import type { Cluster } from '#core/clusters';
import { InputErrors, nameKey, normalizeName, type FileChange, type FileEntry } from '#platform/api';
import { groupBy } from '#platform/common';
import { LOCKS, takeLock } from '#platform/database';
import { eachAmount, hasAmounts, haveSameAmounts } from './amounts.js';
import { MAX_PRICES, protectFinishedMonths } from './price-editor.js';
import type { PriceInput } from './price-inputs.js';
import { PriceEntity } from './price.entity.js';
import { localNow, readAmounts, readFrom, readNodeSelector, wholeHour } from './read-price-input.js';

/** The file names a cluster, since ids differ between servers. `end` stands for the mutation priceEnd. */
export type FilePriceInput = Omit<PriceInput, 'clusterId'> & { cluster?: string; end?: boolean };

type Entry = FileEntry<FilePriceInput>;
type KnownCluster = Pick<Cluster, 'id' | 'name' | 'createdAt'>;
type ReadEntry = ReturnType<typeof readEntry>;
type Draft = Omit<PriceEntity, 'id'> & { id?: number };

function readEntry({ input, errors }: Entry, time: number) {
  const now = localNow(time, input.timeZone, errors.at('timeZone'));
  const amounts = input.end ? eachAmount((name) => input[name] ?? null) : readAmounts(input, errors);
  const isDated = Boolean(input.from?.trim());
  if (input.end && hasAmounts(amounts)) errors.at('end').add('cannot be given together with amounts.');
  if (input.end && !isDated) errors.at('end').add('needs from, which says when the price ends.');
  return {
    cluster: input.cluster === undefined ? null : nameKey(normalizeName(input.cluster)),
    nodeSelector: readNodeSelector(input.nodeSelector, errors.at('nodeSelector')),
    from: readFrom(input.from, now, errors.at('from')),
    mayChangeFinished: input.changeFinishedMonths,
    isDated,
    amounts,
    now,
    errors,
  };
}

/** Returns the entries of each history, and adds the errors that can be found without a database. */
export function readFilePrices(entries: Entry[], time: number): ReadEntry[][] {
  const valid = entries.map((entry) => readEntry(entry, time)).filter(({ errors }) => !errors.found);
  const histories = [...groupBy(valid, (each) => JSON.stringify([each.cluster, each.nodeSelector])).values()];
  for (const history of histories) {
    const hours = new Set<number>();
    for (const { from, isDated, errors } of history) {
      if (!isDated && history.length > 1)
        errors.at('from').add('is needed, because another price has the same cluster and node selector.');
      else if (hours.has(from.getTime()))
        errors.at('from').add('is the hour of another price with the same cluster and node selector.');
      hours.add(from.getTime());
    }
  }
  return histories;
}

/** Writes the prices of one history at a time, and records the changes. Stored prices are given newest first. */
class HistoryWriter {
  readonly changes: FileChange[] = [];

  constructor(
    private readonly rows: Repository<PriceEntity>,
    private readonly clusters: readonly KnownCluster[],
    private readonly now: DateTime,
  ) {}

  /** The file defines the history from its first entry on. What applied before that stays. */
  async define(clusterId: number | null, entries: ReadEntry[], stored: PriceEntity[]): Promise<void> {
    const first = entries.reduce((earliest, entry) => (entry.from < earliest.from ? entry : earliest));
    const others = new Set(stored);
    for (const { nodeSelector, amounts, isDated, errors, now, mayChangeFinished, ...entry } of entries) {
      const current = stored.find(({ from }) => from <= entry.from);
      const isSame = haveSameAmounts(current, amounts);
      const from = !isDated && current && isSame ? current.from : entry.from;
      const row = current?.from.getTime() === from.getTime() ? current : undefined;
      if (row) others.delete(row);
      const price = { clusterId, nodeSelector, from, ...amounts, id: row?.id, inConfigFile: true };
      if (!isSame && !mayChangeFinished) protectFinishedMonths(price, this.clusters, now, errors.at('from'));
      if (!isSame || !row?.inConfigFile) await this.save(price);
    }
    for (const row of others) {
      const finished = new InputErrors();
      protectFinishedMonths(row, this.clusters, first.now, finished);
      if (row.from >= first.from) {
        if (!entries.some(({ mayChangeFinished }) => mayChangeFinished))
          protectFinishedMonths(row, this.clusters, first.now, first.errors.at('from'));
        await this.delete(row);
      } else if (row.inConfigFile) {
        // A date that moves forward is a correction, unless that would change a month that has ended.
        await (first.isDated && !finished.found ? this.delete(row) : this.release(row));
      }
    }
  }

  /** A history that has left the file ends now, so the cost of past hours stays as it was. */
  async end(stored: PriceEntity[]): Promise<void> {
    const from = wholeHour(this.now);
    for (const row of stored) await (row.from >= from ? this.delete(row) : this.release(row));
    const last = stored.find((row) => row.from < from);
    if (!last || !hasAmounts(last)) return;
    const { clusterId, nodeSelector } = last;
    await this.save({ clusterId, nodeSelector, from, ...eachAmount(() => null), inConfigFile: false });
  }

  private async save(price: Draft): Promise<void> {
    this.record(hasAmounts(price) ? 'priceSet' : 'priceEnd', await this.rows.save(price));
  }

  private async delete(row: PriceEntity): Promise<void> {
    await this.rows.delete(row.id);
    this.record('priceDelete', row);
  }

  private async release({ id }: PriceEntity): Promise<void> {
    await this.rows.update(id, { inConfigFile: false });
  }

  private record(mutation: string, { id, inConfigFile, ...input }: PriceEntity): void {
    const cluster = this.clusters.find((each) => each.id === input.clusterId);
    const name = [
      cluster ? `Cluster ${cluster.name}` : 'All clusters',
      ...(input.nodeSelector ? [`nodes ${input.nodeSelector}`] : []),
      `from ${input.from.toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    ].join(', ');
    this.changes.push({ mutation, id, name, arguments: { input } });
  }
}

/** Saves the entries, and ends the prices that have left the file. `clusters` must be as the transaction sees them. */
export async function applyFilePrices(
  transaction: EntityManager,
  entries: Entry[],
  clusters: readonly KnownCluster[],
  time: number,
): Promise<FileChange[]> {
  await takeLock(transaction, LOCKS.prices);
  const rows = transaction.getRepository(PriceEntity);
  const keyOf = (clusterId: number | null, nodeSelector: string | null) =>
    [clusterId, nodeSelector].join(' ');
  const all = await rows.find({ order: { from: 'DESC' } });
  const others = groupBy(all, (row) => keyOf(row.clusterId, row.nodeSelector));
  const writer = new HistoryWriter(rows, clusters, localNow(time, null, new InputErrors()));

  for (const history of readFilePrices(entries, time)) {
    const { cluster, nodeSelector } = history[0] as ReadEntry;
    const clusterId = cluster === null ? null : clusters.find(({ name }) => nameKey(name) === cluster)?.id;
    if (clusterId === undefined) {
      for (const { errors } of history) errors.at('cluster').add('is not the name of a registered cluster.');
      continue;
    }
    await writer.define(clusterId, history, others.get(keyOf(clusterId, nodeSelector)) ?? []);
    others.delete(keyOf(clusterId, nodeSelector));
  }
  for (const stored of others.values()) {
    if (stored.some(({ inConfigFile }) => inConfigFile)) await writer.end(stored);
  }
  if ((await rows.count()) > MAX_PRICES)
    entries.at(-1)?.errors.addMessage(`This would pass the limit of ${MAX_PRICES} prices.`);
  return writer.changes;
}
