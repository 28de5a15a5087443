import { Injectable } from '@nestjs/common';
import { ApiError } from '#api';
import { Settings } from '#config';
import { ceilTo, endOf, floorTo, Rounds, stepCount, type Span, type Window } from '#storage';

const DEFAULT_POINTS = 300;
export const MAX_POINTS_IN_SERIES = 11_000;
const DAY_SECONDS = 86_400;
/** `stepSeconds` is a GraphQL Int. */
const MAX_STEP_SECONDS = 2 ** 30;
/** Default steps are ones that people read easily; past these, whole days. */
const ROUND_STEPS_SECONDS = [
  1, 10, 15, 20, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200,
];

export interface PlannedWindow extends Window {
  /** Until here, each slot has had its round or has missed it. Later ones do not count against coverage. */
  settledUntil: number;
}

function leastCommonMultiple(a: number, b: number): number {
  let multiple = a;
  while (multiple % b !== 0) multiple += a;
  return multiple;
}

function defaultStepMs({ start, end }: Span): number {
  const seconds = Math.floor((end - start) / 1000) / DEFAULT_POINTS;
  return 1000 * (ROUND_STEPS_SECONDS.find((step) => step >= seconds) ?? ceilTo(seconds, DAY_SECONDS));
}

/** Chooses the time axis for a range. */
@Injectable()
export class WindowPlanner {
  constructor(
    private readonly rounds: Rounds,
    private readonly settings: Settings,
  ) {}

  async plan(
    clusterId: number,
    span: Span,
    stepMs: number | null | undefined,
    now: number,
  ): Promise<PlannedWindow> {
    if (stepMs && stepMs > MAX_STEP_SECONDS * 1000) {
      throw new ApiError('LIMIT_EXCEEDED', 'A step may be at most 34 years.');
    }
    const window = await this.widen(clusterId, span, stepMs ?? defaultStepMs(span), now);
    const points = stepCount(window);
    if (points > MAX_POINTS_IN_SERIES) {
      const seconds = Math.ceil((window.end - window.start) / 1000 / (MAX_POINTS_IN_SERIES - 2));
      throw new ApiError(
        'LIMIT_EXCEEDED',
        `That would be ${points} points in a series, and the limit is ${MAX_POINTS_IN_SERIES}. ` +
          `Use a step of at least ${seconds}s, a shorter range, or no step.`,
      );
    }
    return window;
  }

  /** The span widened to whole rounds. */
  async wholeRounds(clusterId: number, span: Span, now: number): Promise<Span> {
    const { start, end } = await this.widen(clusterId, span, 1, now);
    return { start, end };
  }

  /** Rounds the step up to a multiple of every interval in the window, so that no round straddles two steps. */
  private async widen(
    clusterId: number,
    span: Span,
    leastStepMs: number,
    now: number,
  ): Promise<PlannedWindow> {
    let unitMs = 1000;
    for (;;) {
      const stepMs = ceilTo(leastStepMs, unitMs);
      const widened = { start: floorTo(span.start, stepMs), end: ceilTo(span.end, stepMs) };
      const { intervals, newest } = await this.rounds.survey(clusterId, widened);
      const intervalsMs =
        intervals.length > 0 ? intervals.map((seconds) => seconds * 1000) : [this.settings.intervalMs];
      unitMs = intervalsMs.reduce(leastCommonMultiple, unitMs);
      // A longer step widens the window, which may then reach rounds of yet another interval.
      if (stepMs % unitMs !== 0) continue;

      const currentSlot = floorTo(now, this.settings.intervalMs);
      const horizon = newest ? endOf(newest) : widened.start;
      const inProgress = newest && !newest.finished && horizon >= currentSlot;
      return {
        ...widened,
        stepMs,
        horizon,
        settledUntil: inProgress ? newest.start : Math.max(horizon, currentSlot),
      };
    }
  }
}
