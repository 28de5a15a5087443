import { UNKNOWN } from './units.js';

/** RFC 3339, or milliseconds since the epoch. */
type Moment = string | number | null | undefined;

function localFormat(options: Intl.DateTimeFormatOptions): (moment: Moment) => string {
  const format = new Intl.DateTimeFormat(undefined, { ...options, hourCycle: 'h23' });
  return (moment) => (moment == null ? UNKNOWN : format.format(new Date(moment)));
}

export const browserZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

const DAY = { month: 'short', day: 'numeric' } as const;
const MINUTE = { hour: '2-digit', minute: '2-digit' } as const;

export const formatDay = localFormat(DAY);
export const formatDate = localFormat({ dateStyle: 'medium' });
export const formatMinute = localFormat(MINUTE);
export const formatTime = localFormat({ ...MINUTE, second: '2-digit' });
export const formatDateTime = localFormat({ weekday: 'short', ...DAY, ...MINUTE });

/** Formats a duration in one unit, like kubectl's AGE column: 45s, 90m, 30h, 12d. */
export function formatDuration(seconds: number): string {
  if (seconds < 120) return `${Math.max(0, Math.floor(seconds))}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 2 * 86_400) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86_400)}d`;
}

export function formatAge(moment: Moment, now = Date.now()): string {
  return moment == null ? UNKNOWN : formatDuration((now - new Date(moment).getTime()) / 1000);
}

export function formatAgo(moment: Moment, now = Date.now()): string {
  return moment == null ? UNKNOWN : `${formatAge(moment, now)} ago`;
}

/** Formats the time until `moment` in up to two units, because one alone can be off by a third: 45m, 3h 20m, 2d 15h. */
export function formatTimeLeft(moment: Moment, now = Date.now()): string {
  if (moment == null) return UNKNOWN;
  const seconds = (new Date(moment).getTime() - now) / 1000;
  if (seconds < 3600 || seconds >= 10 * 86_400) return formatDuration(seconds);
  const [days, hours, minutes] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60].map(
    Math.floor,
  );
  const parts = days ? [`${days}d`, hours && `${hours}h`] : [`${hours}h`, minutes && `${minutes}m`];
  return parts.filter(Boolean).join(' ');
}

/** Formats a time span. The year is included unless the span starts in the current year. */
export function formatSpan(from: NonNullable<Moment>, to: NonNullable<Moment>): string {
  const start = new Date(from);
  const year = start.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const options = { weekday: 'short', year, ...DAY, ...MINUTE, hourCycle: 'h23' } as const;
  return new Intl.DateTimeFormat(undefined, options).formatRange(start, new Date(to));
}

/** Formats a duration exactly, in the largest unit that divides it: 90s, 1m, 36h. */
export function formatStep(seconds: number): string {
  const sizes = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, size] = sizes.find(([, each]) => seconds % each === 0) ?? ['s', 1];
  return `${seconds / size}${unit}`;
}
