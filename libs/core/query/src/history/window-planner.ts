import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import {
  Calendar,
  ceilTo,
  endOf,
  floorTo,
  spanAt,
  stepCount,
  type Span,
  type StoredForms,
  type ReadWindow,
} from '#core/storage';
import { ApiError } from '#platform/api';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import type { RequestedRange } from './range.js';

const DEFAULT_POINTS = 300;
export const MAX_POINTS_IN_SERIES = 11_000;

/** `stepSeconds` is a GraphQL Int. */
const MAX_STEP_SECONDS = 2 ** 30;
/** The default step is one of these, which are easy to read, or else a number of whole days. */
const DEFAULT_STEPS_SECONDS = [
  1, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
];

export interface PlannedWindow extends ReadWindow {
  /** Every slot before this time has either finished its round or missed it. Later slots do not lower coverage. */
  settledUntil: number;
}

/** A window, and the forms in which its history is stored. */
export interface Plan {
  window: PlannedWindow;
  storedForms: StoredForms;
}

const greatestCommonDivisor = (a: number, b: number): number =>
  b === 0 ? a : greatestCommonDivisor(b, a % b);

export const leastCommonMultiple = (a: number, b: number): number => (a / greatestCommonDivisor(a, b)) * b;

/** Rounds to the nearest multiple of the unit. A time that is exactly halfway is rounded down. */
const nearestTo = (time: number, unitMs: number): number => Math.max(0, ceilTo(time - unitMs / 2, unitMs));

function defaultStepMs({ start, end }: Span): number {
  const seconds = Math.floor((end - start) / 1000) / DEFAULT_POINTS;
  return 1000 * (DEFAULT_STEPS_SECONDS.find((step) => step >= seconds) ?? ceilTo(seconds, DAY_MS / 1000));
}

/** Chooses the time axis for a range. Its start and end depend on the range alone, and never on the step. */
@Injectable()
export class WindowPlanner {
  constructor(
    private readonly calendar: Calendar,
    private readonly settings: Settings,
  ) {}

  async plan(
    clusterId: number,
    range: RequestedRange,
    stepMs: number | null | undefined,
    now: number,
    storedForms: StoredForms,
  ): Promise<Plan> {
    const window = await this.windowFor(clusterId, range, stepMs, now, storedForms);
    const points = stepCount(window);
    if (points > MAX_POINTS_IN_SERIES) {
      const seconds = Math.ceil((window.end - window.start) / 1000 / (MAX_POINTS_IN_SERIES - 2));
      throw new ApiError(
        'LIMIT_EXCEEDED',
        `That would be ${points} points in a series, and the limit is ${MAX_POINTS_IN_SERIES}. ` +
          `Use a step of at least ${seconds}s, a shorter range, or no step.`,
      );
    }
    return { window, storedForms };
  }

  /** Like `plan`, but without the limit on points, for a caller that reads the window in parts. */
  async planAnyLength(
    clusterId: number,
    range: RequestedRange,
    stepMs: number | null | undefined,
    now: number,
  ): Promise<Plan> {
    const storedForms = await this.calendar.storedForms(clusterId, range);
    return { window: await this.windowFor(clusterId, range, stepMs, now, storedForms), storedForms };
  }

  private async windowFor(
    clusterId: number,
    range: RequestedRange,
    stepMs: number | null | undefined,
    now: number,
    storedForms: StoredForms,
  ): Promise<PlannedWindow> {
    if (stepMs && stepMs > MAX_STEP_SECONDS * 1000) {
      throw new ApiError('LIMIT_EXCEEDED', 'A step may be at most 34 years.');
    }
    const span = await this.alignToRounds(clusterId, range, storedForms);
    // The step is a multiple of every interval in the window, so that no round straddles two steps.
    const unitMs = (await this.intervalsMs(clusterId, span, storedForms)).reduce(leastCommonMultiple, 1000);
    const steps = { ...span, stepMs: ceilTo(stepMs ?? defaultStepMs(range), unitMs) };
    return { ...steps, ...this.readLimits(storedForms, now) };
  }

  /**
   * Aligns a range to whole rounds, which gives the span of its window at any step. A fixed start or end moves to the
   * nearest boundary between rounds, so adjacent ranges never share a round or miss one. A bound that is relative to
   * now moves outward.
   */
  async alignToRounds(clusterId: number, range: RequestedRange, storedForms: StoredForms): Promise<Span> {
    const [firstMs, lastMs] = await Promise.all([
      this.resolutionMs(clusterId, range.start, storedForms),
      this.resolutionMs(clusterId, range.end - 1, storedForms),
    ]);
    const start = (range.hasFixedStart ? nearestTo : floorTo)(range.start, firstMs);
    const end = (range.hasFixedEnd ? nearestTo : ceilTo)(range.end, lastMs);
    return { start, end: Math.max(start, end) };
  }

  /** Returns the length of the round that contains a time, or an hour if its samples have expired. */
  private async resolutionMs(clusterId: number, time: number, storedForms: StoredForms): Promise<number> {
    const day = storedForms.days.find(({ start }) => start === floorTo(time, DAY_MS));
    if (day && !day.hasSamples) return HOUR_MS;
    const [first, ...others] = day?.intervals ?? [];
    const { intervalMs } = this.settings;
    if (first === undefined) return intervalMs;
    if (others.length === 0) return first * 1000;
    if (storedForms.newestRound && floorTo(time, intervalMs) >= endOf(storedForms.newestRound))
      return intervalMs;
    // This length divides every interval, so the times within one such unit are in the same round, or the same gap.
    const unit = others.reduce(greatestCommonDivisor, first);
    const [seconds = unit] = await this.calendar.intervals(clusterId, spanAt(time, 1000 * unit), storedForms);
    return 1000 * seconds;
  }

  private async intervalsMs(clusterId: number, span: Span, storedForms: StoredForms): Promise<number[]> {
    const days = storedForms.days.filter(({ start }) => start + DAY_MS > span.start && start < span.end);
    // A day without samples has only rollups, and the finest are hourly.
    if (days.some(({ hasSamples }) => !hasSamples)) return [HOUR_MS];
    let intervals = uniq(days.flatMap((day) => day.intervals));
    if (intervals.length > 1) intervals = await this.calendar.intervals(clusterId, span, storedForms);
    return intervals.length > 0 ? intervals.map((seconds) => seconds * 1000) : [this.settings.intervalMs];
  }

  private readLimits(
    { newestRound, hoursWithFrames }: StoredForms,
    now: number,
  ): Pick<PlannedWindow, 'horizon' | 'settledUntil'> {
    const currentSlot = floorTo(now, this.settings.intervalMs);
    if (!newestRound) return { horizon: floorTo(now, HOUR_MS), settledUntil: currentSlot };

    const end = endOf(newestRound);
    const mayGrow = hoursWithFrames.some(
      ({ start, sealed }) => !sealed && start === floorTo(newestRound.start, HOUR_MS),
    );
    // A sealed hour accepts no more rounds. The horizon must include all of it, or its rollup could not be used.
    const horizon = mayGrow ? end : Math.max(ceilTo(end, HOUR_MS), floorTo(now, HOUR_MS));
    const inProgress = !newestRound.finished && end >= currentSlot;
    return {
      horizon,
      settledUntil: inProgress ? newestRound.start : Math.max(mayGrow ? end : horizon, currentSlot),
    };
  }
}
