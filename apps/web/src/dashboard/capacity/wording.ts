import { formatTimeLeft } from '../format/time.js';
import { formatCount, formatDecimal } from '../format/units.js';
import type { PoolFacts } from './operations.js';

export const timeUntilFull = ({ fullAt }: PoolFacts): string =>
  fullAt !== null && Date.parse(fullAt) <= Date.now() ? 'Now' : formatTimeLeft(fullAt);

export function costText({ monthlyCost, unpricedNodes }: PoolFacts): string {
  const isPartial = monthlyCost !== null && unpricedNodes > 0;
  return formatDecimal(monthlyCost) + (isPartial ? ` (${formatCount(unpricedNodes)} not priced)` : '');
}
