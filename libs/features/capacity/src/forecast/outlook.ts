import { dailyGrowth, hasEnoughDays, usualPeak, type Steps } from './trend.js';

/** A trend of a few weeks cannot predict further ahead than this. */
const MAX_DAYS_AHEAD = 365;
/** Growth of less than this fraction of the requests in a day is floating-point error on a flat line. */
const MIN_GROWTH = 1e-6;

/** Reads the averages of one resource, for the last few weeks by day or for the last week by hour. */
export type ReadAverages = (amount: 'requests' | 'allocatable', by: 'day' | 'hour') => Promise<Steps>;

/** In a pool that is `keeping up`, allocatable grows at least as fast as requests, as it does under an autoscaler. */
export type Outlook =
  | { kind: 'unknown' | 'steady' | 'keeping up' | 'distant' }
  | { kind: 'filling'; daysLeft: number; growthPerDay: number };

/**
 * Says whether and when the requests for one resource reach allocatable. It compares daily peaks, because an autoscaled
 * pool is small at night.
 */
export async function outlookOf(read: ReadAverages): Promise<Outlook> {
  const days = await read('requests', 'day');
  if (!hasEnoughDays(days)) return { kind: 'unknown' };
  const growthPerDay = dailyGrowth(days);
  if (growthPerDay <= MIN_GROWTH * Math.max(...days.map(Number))) return { kind: 'steady' };
  const addedPerDay = dailyGrowth(await read('allocatable', 'day'));
  if (addedPerDay >= growthPerDay) return { kind: 'keeping up' };

  const requests = usualPeak(await read('requests', 'hour'), growthPerDay);
  const allocatable = usualPeak(await read('allocatable', 'hour'), addedPerDay);
  if (requests === null || !allocatable) return { kind: 'unknown' };
  const daysLeft = Math.max(0, allocatable - requests) / (growthPerDay - addedPerDay);
  return daysLeft > MAX_DAYS_AHEAD ? { kind: 'distant' } : { kind: 'filling', daysLeft, growthPerDay };
}
