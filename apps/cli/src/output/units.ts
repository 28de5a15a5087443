const KIB = 1024;
const MIB = KIB * 1024;
const GIB = MIB * 1024;

/** Rounds to a whole number, but never rounds a positive value down to 0. */
const whole = (value: number): number => (value > 0 ? Math.max(1, Math.round(value)) : 0);

export const cores = (value: number): string => `${whole(value * 1000)}m`;

/** Formats GPUs, of which a MIG slice or a shared one is a fraction. */
export const gpus = (value: number): string => String(Number(decimal(value)));

export const percent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

export function bytes(value: number): string {
  if (value < MIB) return `${whole(value / KIB)}Ki`;
  return value < 100 * GIB ? `${whole(value / MIB)}Mi` : `${whole(value / GIB)}Gi`;
}

export function bytesPerSecond(value: number): string {
  if (value < 1e4) return `${whole(value)}B/s`;
  return value < 1e7 ? `${whole(value / 1e3)}kB/s` : `${whole(value / 1e6)}MB/s`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const signed =
  (format: (value: number) => string) =>
  (value: number): string =>
    value < 0 ? `-${format(-value)}` : format(value);

/** Formats two decimals, or as many as it takes for a small value not to show as 0. */
export const decimal = (value: number): string =>
  value === 0 || Math.abs(value) >= 0.005 ? value.toFixed(2) : value.toPrecision(1);

/** Formats a duration in a single unit, like kubectl's AGE column. */
export function duration(seconds: number): string {
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}
