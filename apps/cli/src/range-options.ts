// The flags that choose a time range. Every command takes them from here.
import { Option, type Command } from 'commander';
import { parseDuration } from './arguments.js';
import { EXIT, CommandError } from './command-error.js';

export interface RangeOptions {
  last?: string;
  from?: string;
  to?: string;
  timeZone: string;
}

/** The API's TimeRange. */
export type Range = { last: string } | { start: string; end?: string };

export function withRangeOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--last <duration>', 'a range of this length that ends now, such as 24h')
        .argParser(parseDuration)
        .conflicts(['from', 'to']),
    )
    .option('--from <day>', 'the first day, such as 2026-11-01, or a time, such as 2026-11-01T12:00')
    .option('--to <day>', 'the last day, which is included, or a time (default: now)')
    .option('--time-zone <name>', 'time zone of days, months and times, such as Europe/Berlin', 'UTC');
}

async function checkedZone(timeZone: string): Promise<string> {
  const { IANAZone } = await import('luxon');
  if (IANAZone.isValidZone(timeZone.trim())) return timeZone.trim();
  throw new CommandError('--time-zone must be an IANA name, such as UTC or Europe/Berlin.', EXIT.usage);
}

/** Returns a function that formats a time from the API in the chosen time zone. */
export async function timeFormatter({ timeZone }: RangeOptions): Promise<(time: string) => string> {
  const { DateTime } = await import('luxon');
  const zone = await checkedZone(timeZone);
  return (time) => DateTime.fromISO(time, { zone }).toFormat('yyyy-MM-dd HH:mm:ss');
}

/** Returns the range that the flags select, or undefined if none is given. */
export async function rangeOf({ last, from, to, timeZone }: RangeOptions): Promise<Range | undefined> {
  if (last) return { last };
  if (from === undefined) {
    if (to !== undefined) throw new CommandError('--to needs --from.', EXIT.usage);
    return undefined;
  }
  const { DateTime } = await import('luxon');
  const zone = await checkedZone(timeZone);

  function parseTime(flag: '--from' | '--to', text: string): string {
    const [day = '', ...time] = text.trim().split(/[ T]/);
    const given = DateTime.fromISO([day, ...time].join('T'), { zone });
    if (!/^\d{4}-\d\d-\d\d$/.test(day) || !given.isValid)
      throw new CommandError(
        `${flag} must be a day or a time, such as 2026-11-01 or 2026-11-01T12:00.`,
        EXIT.usage,
      );
    // A range excludes its end, so the end is moved to the next midnight to include the last day.
    const wholeDay = flag === '--to' && time.length === 0;
    return (wholeDay ? given.plus({ days: 1 }).startOf('day') : given).toJSDate().toISOString();
  }
  return { start: parseTime('--from', from), end: to === undefined ? undefined : parseTime('--to', to) };
}
