import type { Unit } from '../format/units.js';

const MAX_INTERVALS = 4;

function tickStep(max: number, unit: Unit): number {
  const least = max / MAX_INTERVALS;
  if (unit === 'bytes' || unit === 'bytesPerSecond') return 2 ** Math.max(0, Math.ceil(Math.log2(least)));
  const smallest = { cores: 0.0001, fraction: 0.001, perSecond: 0.01, count: 1, gpus: 0.01 }[unit];
  const decade = Math.max(smallest, 10 ** Math.floor(Math.log10(least)));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= least * (1 - 1e-9)) ?? 10);
}

/** Axis ticks from 0 to at least `max`, in steps that are round in the unit: powers of two for bytes. */
export function valueTicks(max: number, unit: Unit): number[] {
  const step = tickStep(max, unit);
  const intervals = Math.max(1, Math.ceil(max / step - 1e-9));
  return Array.from({ length: intervals + 1 }, (_tick, index) => index * step);
}
