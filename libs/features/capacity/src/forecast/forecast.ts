import { minBy } from 'es-toolkit';
import { cpu, gpu, memory } from '#core/processing';
import { formatValue } from '#core/query';
import { floorTo, Statistic } from '#core/storage';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { isVirtualNode } from '#platform/kubernetes';
import type { PoolHistories } from '../pool-histories.js';
import type { Pool } from '../pool.js';
import { outlookOf, type Outlook } from './outlook.js';
import { MIN_DAYS } from './trend.js';

const TREND_DAYS = 28;
const PEAK_DAYS = 7;

const RESOURCES = [
  { label: 'CPU', resource: cpu, requests: 'requestCores', allocatable: 'allocatableCores' },
  { label: 'Memory', resource: memory, requests: 'requestBytes', allocatable: 'allocatableBytes' },
  { label: 'GPU', resource: gpu, requests: 'requestGpus', allocatable: 'allocatableGpus' },
];

/** The first of these that any resource has is the pool's. */
const WHY_NOT_FILLING: [Outlook['kind'], string][] = [
  ['keeping up', 'Requests grow, but nodes are added at least as fast.'],
  ['distant', 'Requests grow too slowly to fill the pool within a year.'],
  ['steady', 'Requests are not growing.'],
];

interface Forecast {
  /** In ms since the epoch. */
  fullAt: number | null;
  reason: string;
}

async function forecast(pool: Pool, histories: PoolHistories): Promise<Forecast> {
  if (pool.nodes.length === 0) return { fullAt: null, reason: 'The pool has no nodes.' };
  if (pool.nodes.every(({ labels }) => isVirtualNode({ metadata: { labels: labels ?? {} } })))
    return { fullAt: null, reason: 'Virtual nodes do not fill.' };
  // Whole days and hours are read from rollups, and keep the answer from changing with every request.
  const [today, hour] = [floorTo(pool.history.now, DAY_MS), floorTo(pool.history.now, HOUR_MS)];
  const windows = {
    day: { range: { start: today - TREND_DAYS * DAY_MS, end: today }, step: DAY_MS },
    hour: { range: { start: hour - PEAK_DAYS * DAY_MS, end: hour }, step: HOUR_MS },
  };
  const outlooks = await Promise.all(
    RESOURCES.map(async ({ label, resource, ...fields }) => ({
      label,
      unit: resource.seriesField(fields.requests).unit,
      ...(await outlookOf(async (amount, by) => {
        const metrics = await histories.of(pool, windows[by]);
        return metrics.seriesOf(resource, resource.seriesField(fields[amount])).values(Statistic.AVERAGE);
      })),
    })),
  );
  const first = minBy(
    outlooks.filter((outlook) => outlook.kind === 'filling'),
    ({ daysLeft }) => daysLeft,
  );
  if (first) {
    return {
      fullAt: floorTo(hour + first.daysLeft * DAY_MS, HOUR_MS),
      reason: `${first.label} requests grow by ${formatValue(first.unit, first.growthPerDay, 3)} a day.`,
    };
  }
  const [, reason = `A forecast needs ${MIN_DAYS} days of recent history.`] =
    WHY_NOT_FILLING.find(([kind]) => outlooks.some((outlook) => outlook.kind === kind)) ?? [];
  return { fullAt: null, reason };
}

/** Says when a pool's requests will reach its allocatable amount of any resource. */
export const forecastOf = (pool: Pool, histories: PoolHistories): Promise<Forecast> =>
  pool.history.memoize(['pool forecast', pool.name], () => forecast(pool, histories));
