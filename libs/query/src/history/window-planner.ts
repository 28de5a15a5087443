import { Injectable } from '@nestjs/common';
import { ApiError } from '#api';
import { DAY_MS, HOUR_MS, Settings } from '#config';
import { Calendar, ceilTo, endOf, floorTo, stepCount, type Span, type Survey, type Window } from '#storage';

const DEFAULT_POINTS = 300;
export const MAX_POINTS_IN_SERIES = 11_000;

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

export interface Plan {
  window: PlannedWindow;
  survey: Survey;
}

function leastCommonMultiple(a: number, b: number): number {
  let multiple = a;
  while (multiple % b !== 0) multiple += a;
  return multiple;
}

function defaultStepMs({ start, end }: Span): number {
  const seconds = Math.floor((end - start) / 1000) / DEFAULT_POINTS;
  return 1000 * (ROUND_STEPS_SECONDS.find((step) => step >= seconds) ?? ceilTo(seconds, DAY_MS / 1000));
}

/** Chooses the time axis for a range. */
@Injectable()
export class WindowPlanner {
  constructor(
    private readonly calendar: Calendar,
    private readonly settings: Settings,
  ) {}

  async plan(clusterId: number, span: Span, stepMs: number | null | undefined, now: number): Promise<Plan> {
    const { window, survey } = await this.planAnyLength(clusterId, span, stepMs, now);
    const points = stepCount(window);
    if (points > MAX_POINTS_IN_SERIES) {
      const seconds = Math.ceil((window.end - window.start) / 1000 / (MAX_POINTS_IN_SERIES - 2));
      throw new ApiError(
        'LIMIT_EXCEEDED',
        `That would be ${points} points in a series, and the limit is ${MAX_POINTS_IN_SERIES}. ` +
          `Use a step of at least ${seconds}s, a shorter range, or no step.`,
      );
    }
    return { window, survey };
  }

  /** For a caller that reads the window in parts. */
  async planAnyLength(
    clusterId: number,
    span: Span,
    stepMs: number | null | undefined,
    now: number,
  ): Promise<Plan> {
    if (stepMs && stepMs > MAX_STEP_SECONDS * 1000) {
      throw new ApiError('LIMIT_EXCEEDED', 'A step may be at most 34 years.');
    }
    return this.widen(clusterId, span, stepMs ?? defaultStepMs(span), now);
  }

  /** The span widened to whole rounds. */
  async wholeRounds(clusterId: number, span: Span, now: number): Promise<Span> {
    const { start, end } = (await this.widen(clusterId, span, 1, now)).window;
    return { start, end };
  }

  /** Rounds the step up to a multiple of every interval in the window, so that no round straddles two steps. */
  private async widen(clusterId: number, span: Span, leastStepMs: number, now: number): Promise<Plan> {
    let unitMs = 1000;
    let survey: Survey | undefined;
    for (;;) {
      const stepMs = ceilTo(leastStepMs, unitMs);
      const widened = { start: floorTo(span.start, stepMs), end: ceilTo(span.end, stepMs) };
      if (!survey || widened.start < survey.start || widened.end > survey.end) {
        survey = await this.calendar.survey(clusterId, widened);
      }
      unitMs = (await this.intervalsMs(clusterId, widened, survey)).reduce(leastCommonMultiple, unitMs);
      // A longer step widens the window, which may then reach rounds of yet another interval.
      if (stepMs % unitMs === 0)
        return { window: { ...widened, stepMs, ...this.frontier(survey, now) }, survey };
    }
  }

  private async intervalsMs(clusterId: number, span: Span, survey: Survey): Promise<number[]> {
    const days = survey.days.filter(({ start }) => start + DAY_MS > span.start && start < span.end);
    // Only hourly figures are left of such a day.
    if (days.some(({ hasSamples }) => !hasSamples)) return [HOUR_MS];
    let intervals = [...new Set(days.flatMap((day) => day.intervals))];
    if (intervals.length > 1) intervals = await this.calendar.intervals(clusterId, span);
    return intervals.length > 0 ? intervals.map((seconds) => seconds * 1000) : [this.settings.intervalMs];
  }

  private frontier(
    { newestRound, hoursWithFrames }: Survey,
    now: number,
  ): Pick<PlannedWindow, 'horizon' | 'settledUntil'> {
    const currentSlot = floorTo(now, this.settings.intervalMs);
    if (!newestRound) return { horizon: floorTo(now, HOUR_MS), settledUntil: currentSlot };

    const end = endOf(newestRound);
    const mayGrow = hoursWithFrames.some(
      ({ start, sealed }) => !sealed && start === floorTo(newestRound.start, HOUR_MS),
    );
    // A sealed hour takes no more rounds, and must be whole in the window for its rollup to be read.
    const horizon = mayGrow ? end : Math.max(ceilTo(end, HOUR_MS), floorTo(now, HOUR_MS));
    const inProgress = !newestRound.finished && end >= currentSlot;
    return {
      horizon,
      settledUntil: inProgress ? newestRound.start : Math.max(mayGrow ? end : horizon, currentSlot),
    };
  }
}
