import { dailyGrowth, usualPeak, type Steps } from './trend.js';

/** A trend of a few weeks cannot predict further ahead than this. */
const MAX_DAYS_AHEAD = 365;
/** Growth of less than this fraction of the requests in a day is floating-point error on a flat line. */
const MIN_GROWTH = 1e-6;

export type RequestsAndAllocatable<Value> = Record<'requests' | 'allocatable', Value>;

export type Outlook =
  | { kind: 'steady' }
  /** Allocatable grows at least as fast as requests, as it does under an autoscaler. */
  | { kind: 'keeping up' }
  | { kind: 'distant' }
  | { kind: 'filling'; daysLeft: number; growthPerDay: number };

/**
 * Says whether and when the requests for one resource reach allocatable. It compares daily peaks, because an autoscaled
 * pool is small at night. `readHours` is called only if the daily averages grow.
 */
export async function outlookOf(
  days: RequestsAndAllocatable<Steps>,
  readHours: () => Promise<RequestsAndAllocatable<Steps>>,
): Promise<Outlook> {
  const growthPerDay = dailyGrowth(days.requests);
  if (growthPerDay <= MIN_GROWTH * Math.max(...days.requests.map(Number))) return { kind: 'steady' };
  const addedPerDay = dailyGrowth(days.allocatable);
  if (addedPerDay >= growthPerDay) return { kind: 'keeping up' };

  const hours = await readHours();
  const requests = usualPeak(hours.requests, growthPerDay);
  const allocatable = usualPeak(hours.allocatable, addedPerDay);
  if (requests === null || !allocatable) return { kind: 'steady' };
  const daysLeft = Math.max(0, allocatable - requests) / (growthPerDay - addedPerDay);
  return daysLeft > MAX_DAYS_AHEAD ? { kind: 'distant' } : { kind: 'filling', daysLeft, growthPerDay };
}
