const KIB = 1024;
const MIB = KIB * 1024;
const GIB = MIB * 1024;

/** Only a true zero is shown as 0. */
const whole = (value: number): number => (value > 0 ? Math.max(1, Math.round(value)) : 0);

export const cores = (value: number): string => `${whole(value * 1000)}m`;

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
