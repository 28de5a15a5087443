import { EXIT, Failure } from '../failure.js';
import type { OutputOptions } from '../output/render.js';

export const GROUPINGS = ['cluster', 'namespace', 'workload', 'label'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface UsageOptions extends OutputOptions {
  by?: Grouping[];
  label?: string;
  clusterSelector?: string;
  month?: string;
  last?: string;
  from?: string;
  to?: string;
  period?: 'day' | 'month';
  timeZone: string;
  coreHourPrice?: number;
  gibHourPrice?: number;
  claimGibHourPrice?: number;
  sentGibPrice?: number;
}

export function groupingsOf({ by = [], label }: UsageOptions): Set<Grouping> {
  if (label !== undefined) return new Set([...by, 'label']);
  if (by.includes('label')) throw new Failure('--by label needs --label, such as --label team.', EXIT.usage);
  return new Set(by.length > 0 ? by : ['namespace']);
}

export function pricesOf(options: UsageOptions): object | undefined {
  const prices = {
    coreHour: options.coreHourPrice,
    gibHour: options.gibHourPrice,
    claimGibHour: options.claimGibHourPrice,
    sentGib: options.sentGibPrice,
  };
  return Object.values(prices).some((price) => price !== undefined) ? prices : undefined;
}

async function rangeOf({ last, from, to, timeZone }: UsageOptions): Promise<object | undefined> {
  if (last) return { last };
  if (from === undefined) {
    if (to !== undefined) throw new Failure('--to needs --from.', EXIT.usage);
    return undefined;
  }
  const { DateTime, IANAZone } = await import('luxon');
  const zone = timeZone.trim();
  if (!IANAZone.isValidZone(zone))
    throw new Failure('--time-zone must be an IANA name, such as UTC or Europe/Berlin.', EXIT.usage);

  function moment(flag: '--from' | '--to', text: string): string {
    const [day = '', ...time] = text.trim().split(/[ T]/);
    const given = DateTime.fromISO([day, ...time].join('T'), { zone });
    if (!/^\d{4}-\d\d-\d\d$/.test(day) || !given.isValid)
      throw new Failure(
        `${flag} must be a day or a time, such as 2026-11-01 or 2026-11-01T12:00.`,
        EXIT.usage,
      );
    // A range leaves out its end, and the last day belongs in it.
    const wholeDay = flag === '--to' && time.length === 0;
    return (wholeDay ? given.plus({ days: 1 }).startOf('day') : given).toJSDate().toISOString();
  }
  return { start: moment('--from', from), end: to === undefined ? undefined : moment('--to', to) };
}

/** The arguments of Query.usage. */
export async function questionOf(options: UsageOptions): Promise<object> {
  const { label, month, timeZone, clusterSelector } = options;
  return {
    ...{ label, month, timeZone, clusterSelector },
    groupBy: [...groupingsOf(options)].map((grouping) => grouping.toUpperCase()),
    range: await rangeOf(options),
    period: options.period?.toUpperCase(),
    prices: pricesOf(options),
  };
}
