import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { DateTime } from 'luxon';
import { IsNull, Repository } from 'typeorm';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { OwnsClusterData, type ClusterDataOwner } from '#core/storage';
import { InputErrors, parseId, refuseIfInConfigFile, UserErrorCode } from '#platform/api';
import { Clock } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { eachAmount, hasAmounts, haveSameAmounts, type Amounts } from './amounts.js';
import type {
  PriceChangeInput,
  PriceDeleteArgs,
  PriceDeletePayload,
  PriceInput,
  PricePayload,
} from './price-inputs.js';
import { PriceList, type StoredPrice } from './price-list.js';
import { PriceEntity } from './price.entity.js';
import type { Price } from './price.js';
import { localNow, readAmounts, readFrom, readNodeSelector, wholeHour } from './read-price-input.js';

export const MAX_PRICES = 5000;

type Rows = Repository<PriceEntity>;
type Target = Pick<StoredPrice, 'clusterId' | 'nodeSelector' | 'from'>;

/** Returns the prices with the same cluster and selector, newest first. */
async function historyOf(rows: Rows, { clusterId, nodeSelector }: Target): Promise<Price[]> {
  const where = { clusterId: clusterId ?? IsNull(), nodeSelector: nodeSelector ?? IsNull() };
  return new PriceList(await rows.findBy(where)).all();
}

/** Adds an error if a change from `target.from` on would alter the report of a month that has ended. */
export function protectFinishedMonths(
  { clusterId, from }: Target,
  clusters: readonly Pick<Cluster, 'id' | 'createdAt'>[],
  now: DateTime,
  errors: InputErrors,
): void {
  const monthStart = wholeHour(now.startOf('month'));
  // A month before the clusters were registered has no report to alter.
  const wasCollected = clusters.some(
    ({ id, createdAt }) => (clusterId ?? id) === id && createdAt < monthStart,
  );
  if (from >= monthStart || !wasCollected) return;
  errors.addMessage(
    `This would change the cost of months before ${now.toFormat('yyyy-MM')}, which have ended. Change the price from this month on instead, or set changeFinishedMonths.`,
    UserErrorCode.MONTH_FINISHED,
  );
}

/** Sets, ends and deletes prices. */
@Injectable()
@OwnsClusterData()
export class PriceEditor implements ClusterDataOwner {
  constructor(
    @InjectRepository(PriceEntity) private readonly rows: Rows,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  async eraseCluster(clusterId: number): Promise<void> {
    await this.rows.delete({ clusterId });
  }

  set(input: PriceInput): Promise<PricePayload> {
    const errors = new InputErrors().at('input');
    return this.change(input, readAmounts(input, errors), errors);
  }

  end(input: PriceChangeInput): Promise<PricePayload> {
    const none = eachAmount(() => null);
    return this.change(input, none, new InputErrors().at('input'));
  }

  async delete({ id: text, timeZone, changeFinishedMonths }: PriceDeleteArgs): Promise<PriceDeletePayload> {
    const errors = new InputErrors();
    const now = localNow(this.clock.now(), timeZone, errors.at('timeZone'));
    const [id, clusters] = [parseId(text), await this.registry.list()];
    await this.underLock(async (rows) => {
      const price = id === null ? null : await rows.findOneBy({ id });
      if (!price) {
        errors.at('id').addNotFound('price');
        return;
      }
      if (refuseIfInConfigFile(price, errors.at('id'))) return;
      const earlier = (await historyOf(rows, price)).find(({ from }) => from < price.from);
      if (!changeFinishedMonths && !haveSameAmounts(earlier, price))
        protectFinishedMonths(price, clusters, now, errors.at('id'));
      if (!errors.found) await rows.delete(price.id);
    });
    return { deletedId: errors.found ? null : id, userErrors: errors.all };
  }

  private async change(
    input: PriceChangeInput,
    amounts: Amounts,
    errors: InputErrors,
  ): Promise<PricePayload> {
    const now = localNow(this.clock.now(), input.timeZone, errors.at('timeZone'));
    const clusters = await this.registry.list();
    // An empty id is an error, because treating it as omitted would change the price of every cluster.
    const clusterId = typeof input.clusterId === 'string' ? (parseId(input.clusterId) ?? 0) : null;
    if (clusterId !== null && !clusters.some(({ id }) => id === clusterId))
      errors.at('clusterId').addNotFound('cluster');
    const target = {
      clusterId,
      nodeSelector: readNodeSelector(input.nodeSelector, errors.at('nodeSelector')),
      from: readFrom(input.from, now, errors.at('from')),
    };
    const refused = { price: null, replaced: null, userErrors: errors.all };
    if (errors.found) return refused;

    return this.underLock(async (rows) => {
      const history = await historyOf(rows, target);
      // A later price would override the file's, and an earlier one is part of the same history.
      if (history.some((price) => refuseIfInConfigFile(price, errors))) return refused;
      const current = history.find(({ from }) => from <= target.from);
      const sameHour = current?.from.getTime() === target.from.getTime() ? current : undefined;
      const isSame = haveSameAmounts(current, amounts);
      // A script may set the same price on every run.
      if (current && isSame && (sameHour || !input.from?.trim()))
        return { price: current, replaced: null, userErrors: [] };

      if (isSame && !hasAmounts(amounts))
        errors.addMessage(
          'No price has that cluster and node selector at that time.',
          UserErrorCode.NOT_FOUND,
        );
      if (!isSame && !input.changeFinishedMonths)
        protectFinishedMonths(target, clusters, now, errors.at('from'));
      if (!sameHour && (await rows.count()) >= MAX_PRICES)
        errors.add(`would pass the limit of ${MAX_PRICES} prices.`);
      if (errors.found) return refused;

      const { id } = await rows.save({ ...target, ...amounts, id: sameHour?.id });
      const until = history.findLast(({ from }) => from > target.from)?.from ?? null;
      return {
        price: { ...target, ...amounts, id, until, inConfigFile: false },
        replaced: current ?? null,
        userErrors: [],
      };
    });
  }

  /** The lock is shared by all replicas, so what a write has checked still holds when it commits. */
  private underLock<Result>(write: (rows: Rows) => Promise<Result>): Promise<Result> {
    return this.rows.manager.transaction(async (transaction) => {
      await takeLock(transaction, LOCKS.prices);
      return write(transaction.withRepository(this.rows));
    });
  }
}
