/** The stretch of our clock that one round stands for. */
export interface Slot {
  /** Milliseconds since the epoch; a multiple of the slot's length. */
  start: number;
  seconds: number;
}

/** From `start` up to but not including `end`, in ms since the epoch. */
export interface Span {
  start: number;
  end: number;
}

export const HOUR_MS = 3_600_000;

export const floorTo = (time: number, unit: number): number => Math.floor(time / unit) * unit;
export const ceilTo = (time: number, unit: number): number => Math.ceil(time / unit) * unit;

export const slotAt = (time: number, intervalMs: number): Slot => ({
  start: floorTo(time, intervalMs),
  seconds: intervalMs / 1000,
});

export const endOf = ({ start, seconds }: Slot): number => start + seconds * 1000;
