import { WHOLE } from '#core/processing';
import { metricEnum, type ClusterHistory, type WindowHistory } from '#core/query';
import {
  ceilTo,
  floorTo,
  Statistic,
  stepCount,
  stepIndex,
  type ComponentEntity,
  type Span,
} from '#core/storage';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { timeAt, type Axis, type SeriesSet } from '../scoring/evidence.js';
import { LIMITS, type MetricName } from '../scoring/metrics.js';

/** Long enough to hold two runs of an hourly CronJob. */
const MIN_BASELINE_MS = 2 * HOUR_MS;
const MAX_STEPS = 720;
/** The least number of steps in a baseline, where only hourly rollups are left. */
const BASELINE_STEPS = 12;

/** Returns the statistic that represents a metric over a step. */
export function statisticOf(metric: MetricName): Statistic {
  if (metric === 'STATUS_RESTARTS') return Statistic.TOTAL;
  return LIMITS.some((limit) => limit.metric === metric && limit.fills) ? Statistic.MAX : Statistic.AVERAGE;
}

/** A range and the baseline before it, in one cluster's history. */
export class DiagnosisWindow {
  readonly axis: Axis;

  private constructor(
    readonly history: ClusterHistory,
    readonly range: Span,
    private readonly steps: WindowHistory,
  ) {
    const { window } = steps;
    this.axis = {
      start: floorTo(window.start, window.stepMs),
      stepMs: window.stepMs,
      rangeIndex: stepIndex(window, range.start),
    };
  }

  static async around(history: ClusterHistory, range: Span): Promise<DiagnosisWindow> {
    const lengthMs = range.end - range.start;
    const baselineMs = Math.max(MIN_BASELINE_MS, Math.min(lengthMs, 7 * DAY_MS));
    // Steps of whole hours are read from rollups.
    const finestMs = (lengthMs + baselineMs) / MAX_STEPS;
    const step = ceilTo(finestMs, finestMs > HOUR_MS / 6 ? HOUR_MS : 1000);
    const plan = (start: number, end: number) => history.inWindow({ range: { start, end }, step });

    const steps = await plan(range.start - baselineMs, range.end);
    const { stepMs } = steps.window;
    if (baselineMs >= BASELINE_STEPS * stepMs) return new DiagnosisWindow(history, range, steps);
    return new DiagnosisWindow(
      history,
      range,
      await plan(range.start - BASELINE_STEPS * stepMs, ceilTo(range.end, stepMs)),
    );
  }

  /** The baseline and the range together. */
  get span(): Span {
    const { start, end } = this.steps.window;
    return { start, end };
  }

  coverage(): Promise<number[]> {
    return this.steps.coverage();
  }

  /** Reads those of the metrics that the component's level has. Reads that start together share their scans. */
  read(component: ComponentEntity, metrics: readonly MetricName[]): Promise<SeriesSet> {
    return this.readFrom(this.steps, 0, component, metrics);
  }

  async readDayBefore(component: ComponentEntity, metrics: readonly MetricName[]): Promise<SeriesSet> {
    const { start, end, stepMs } = this.steps.window;
    // In a longer window, the day before would be part of the range itself.
    if (end - this.range.start > DAY_MS / 2) return {};
    const range = { start: start - DAY_MS, end: end - DAY_MS };
    return this.readFrom(await this.history.inWindow({ range, step: stepMs }), DAY_MS, component, metrics);
  }

  private async readFrom(
    source: WindowHistory,
    earlierMs: number,
    component: ComponentEntity,
    metrics: readonly MetricName[],
  ): Promise<SeriesSet> {
    const reads = metrics.flatMap((metric) => {
      const { resource, field } = metricEnum.of(metric);
      if (!resource.levelsOf(field).includes(component.level)) return [];
      const statistic = statisticOf(metric);
      return source.series[resource.name]({
        component,
        device: WHOLE,
        field,
        stepped: true,
        isBulk: true,
      }).then(({ steps }) => {
        const values = Array.from(
          { length: stepCount(this.steps.window) },
          (_, index) =>
            steps.get(stepIndex(source.window, timeAt(this.axis, index) - earlierMs), statistic) ?? NaN,
        );
        return [metric, values] as const;
      });
    });
    return Object.fromEntries(await Promise.all(reads));
  }
}
