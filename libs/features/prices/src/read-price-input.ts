import { uniq } from 'es-toolkit';
import { DateTime, IANAZone } from 'luxon';
import { isPerNodeLabel } from '#core/processing';
import { floorTo } from '#core/storage';
import type { InputErrors } from '#platform/api';
import { HOUR_MS } from '#platform/config';
import { formatLabelSelector, parseLabelSelector, SelectorError } from '#platform/kubernetes';
import { AMOUNT_NAMES, eachAmount, hasAmounts, type Amounts } from './amounts.js';
import type { PriceInput } from './price-inputs.js';

const MAX_AMOUNT = 1e12;
const MAX_YEARS_AHEAD = 5;

/** Returns the current time in the caller's time zone. */
export function localNow(now: number, timeZone: string | null | undefined, errors: InputErrors): DateTime {
  const zone = timeZone?.trim() || 'UTC';
  const isValid = IANAZone.isValidZone(zone);
  if (!isValid) errors.add('must be an IANA name, such as UTC or Europe/Berlin.');
  return DateTime.fromMillis(now, { zone: isValid ? zone : 'UTC' });
}

/** Reports move their boundaries back to whole hours too, so a price can begin exactly with a month in any zone. */
export const wholeHour = (time: DateTime): Date => new Date(floorTo(time.toMillis(), HOUR_MS));

export function readFrom(given: string | null | undefined, now: DateTime, errors: InputErrors): Date {
  const text = given?.trim().toUpperCase().replace(' ', 'T');
  if (!text) return wholeHour(now);
  const time = DateTime.fromISO(text, { zone: now.zone });
  if (!/^\d{4}-\d\d(-|$)/.test(text) || !time.isValid)
    errors.add('must be a month, a day or a time, such as 2026-11, 2026-11-15 or 2026-11-15T08:00.');
  else if (time.year < 2000 || time > now.plus({ years: MAX_YEARS_AHEAD }))
    errors.add(`must be between the year 2000 and ${MAX_YEARS_AHEAD} years from now.`);
  else return wholeHour(time);
  return wholeHour(now);
}

/** Returns the selector with its requirements sorted, so that each way to write it names the same price. */
export function readNodeSelector(text: string | null | undefined, errors: InputErrors): string | null {
  try {
    const selector = parseLabelSelector(text?.trim() ?? '');
    const perNode = selector.find(({ key }) => isPerNodeLabel(key));
    if (perNode) {
      errors.add(
        `cannot use ${perNode.key}, because usage is not recorded by labels that identify one node. Give the nodes a label of your own, and select that.`,
      );
    }
    const requirements = uniq(selector.map((requirement) => formatLabelSelector([requirement])));
    return requirements.sort().join(',') || null;
  } catch (error) {
    if (!(error instanceof SelectorError)) throw error;
    errors.add(`is not valid. ${error.message}`);
    return null;
  }
}

export function readAmounts(input: PriceInput, errors: InputErrors): Amounts {
  const amounts = eachAmount((name) => input[name] ?? null);
  for (const name of AMOUNT_NAMES) {
    const amount = amounts[name] ?? 0;
    if (amount < 0 || amount > MAX_AMOUNT) errors.at(name).add('must be from 0 to a trillion.');
  }
  if (!hasAmounts(amounts)) errors.addMessage('A price needs at least one amount.');
  // One without the other would make a resource free by accident, or mix two prices that were not made to go together.
  if ((amounts.coreHour === null) !== (amounts.gibHour === null)) {
    errors
      .at(amounts.coreHour === null ? 'coreHour' : 'gibHour')
      .addMessage('Give the prices of CPU and memory together. Use 0 for one that is free.');
  }
  if (amounts.claimGibHour !== null && input.nodeSelector?.trim()) {
    errors
      .at('claimGibHour')
      .addMessage('PVCs are not on nodes, so their price cannot have a node selector. Set it separately.');
  }
  return amounts;
}
