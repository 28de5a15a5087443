import type { Periods } from './cycle.js';
import { drift } from './random.js';
import { ScriptedPeriods, type ScriptWindow, type Span } from './script-window.js';
import { MINUTE, SECOND } from './units.js';

const UNREST_PERIOD = 2.5 * MINUTE;
/** The kubelet restarts a container at once the first time, and then waits at least this long. */
export const SHORTEST_BACKOFF = 10 * SECOND;

/** A span in which something has a strength of up to 1. */
export interface Episode extends Span {
  /** How long it takes to reach its full strength. */
  rampMs?: number;
  /** The most that its strength dips by from minute to minute, from 0 to 1. */
  unrest?: number;
}

export type Shortage = 'cpu' | 'memory' | 'io';

/**
 * What an effect changes, and the unit of its size:
 * - `traffic`, `cpu` and `memory` add this multiple of the ordinary amount. Traffic moves every counter;
 * - `cores` and `bytes` add this much CPU or memory, and `reads` and `writes` this many bytes per second;
 * - `leak` and `fill` use this share of what is left of the memory limit or of the PVC;
 * - a stall is the share of time spent waiting for the resource.
 */
export type EffectKind =
  | 'traffic'
  | 'cpu'
  | 'memory'
  | 'cores'
  | 'bytes'
  | 'reads'
  | 'writes'
  | 'leak'
  | 'fill'
  | `${Shortage}Stall`;

/** A size may depend on the time, which is always in the window's first lap. */
type Size = number | ((time: number) => number);

/** A span in which the main container is not ready. `Hung` ends in a kill by its liveness probe. */
export interface Failure extends Span {
  /** Only `Unready` leaves the container running. With the others, it dies at `start` and restarts at `end`. */
  kind: 'OOMKilled' | 'Error' | 'Hung' | 'Unready';
}

export const isDeath = ({ kind }: Failure): boolean => kind !== 'Unready';

export function strengthOf({ start, end, rampMs = 0, unrest = 0 }: Episode, time: number): number {
  if (time < start || time >= end) return 0;
  const ramp = time < start + rampMs ? (time - start) / rampMs : 1;
  return ramp * (1 - unrest * drift(start / SECOND, time, UNREST_PERIOD));
}

/** How one replica or node departs from its ordinary life. It is written once, before anything reads it. */
export class Script {
  readonly failures: Failure[] = [];
  /** For each container's position, the mean CPU at which it is throttled half the time, if that is below its limit. */
  readonly ceilingCores: number[] = [];
  /** When scaling gives the replica its pod (`adds`) or takes it away. Outside this span, the opposite holds. */
  scaling: (Span & { adds: boolean }) | undefined;
  private readonly effects: { kind: EffectKind; episode: Episode; size: Size; position: number }[] = [];

  constructor(readonly window: ScriptWindow) {}

  /** From the start of the first thing that it scripts to the end of the last, or null if there is nothing. */
  get span(): Span | null {
    const spans = [
      ...this.effects.map(({ episode }) => episode),
      ...this.failures,
      this.scaling ?? [],
    ].flat();
    if (spans.length === 0) return null;
    return {
      start: Math.min(...spans.map(({ start }) => start)),
      end: Math.max(...spans.map(({ end }) => end)),
    };
  }

  /** `position` is the container's, for the effects that apply to one. */
  add(kind: EffectKind, episode: Episode, size: Size, position = 0): void {
    this.effects.push({ kind, episode, size, position });
  }

  levelOf(kind: EffectKind, time: number, position = 0): number {
    const folded = this.window.fold(time);
    let level = 0;
    for (const effect of this.effects) {
      if (effect.kind !== kind || effect.position !== position) continue;
      const strength = strengthOf(effect.episode, folded);
      if (strength > 0)
        level += strength * (typeof effect.size === 'number' ? effect.size : effect.size(folded));
    }
    return level;
  }

  /** Returns the failure in progress, with its times in the same lap as `time`. */
  failureAt(time: number): Failure | undefined {
    const folded = this.window.fold(time);
    const failure = this.failures.find(({ start, end }) => start <= folded && folded < end);
    return failure && { ...failure, start: failure.start + time - folded, end: failure.end + time - folded };
  }

  /** Whether scaling leaves the replica without a pod. */
  isScaledAway(time: number): boolean {
    if (!this.scaling) return false;
    return strengthOf(this.scaling, this.window.fold(time)) > 0 !== this.scaling.adds;
  }

  periods(moments: readonly number[], origin: number): Periods {
    return new ScriptedPeriods(this.window, moments, origin);
  }

  /** Divides time at each start and end of the spans. */
  periodsAround(spans: readonly Span[], origin: number): Periods {
    const moments = spans.flatMap(({ start, end }) => [start, end]);
    return this.periods(moments, origin);
  }
}
