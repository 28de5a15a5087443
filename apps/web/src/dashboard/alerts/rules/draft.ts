import type { Metric } from '../../api/graphql.js';
import { METRICS } from '../../api/schema-metrics.js';
import { withoutBlankRows } from '../../forms/label-rows.js';
import type { UserError } from '../../forms/user-errors.js';
import type { Level } from '../../navigation/paths.js';
import { filterInput, type AlertFilter } from '../alert-filter.js';
import { defaultMetricAt } from './metrics.js';
import type { Rule } from './operations.js';
import { formatRuleDuration, SIGNALS } from './signals.js';
import { blankThresholdInput, parseThresholdInput, toThresholdInput, unitsOf } from './threshold.js';

const FIRST_METRIC = 'MEMORY_USAGE_OF_LIMIT';

export function ruleDraftOf(saved?: Rule) {
  const metric = saved?.metric ?? FIRST_METRIC;
  const filter: AlertFilter = saved?.filter ?? {};
  return {
    name: saved?.name ?? '',
    description: saved?.description ?? '',
    runbookUrl: saved?.runbookUrl ?? '',
    labels: saved?.labels.map(({ key, value }) => ({ key, value })) ?? [],
    severity: saved?.severity ?? 'WARNING',
    signal: saved?.signal ?? 'METRIC',
    level: saved?.level ?? 'CONTAINER',
    metric,
    comparison: saved?.comparison ?? 'ABOVE',
    threshold: toThresholdInput(metric, saved?.threshold ?? 0.9),
    within: formatRuleDuration(saved?.within ?? null),
    duration: saved ? formatRuleDuration(saved.duration) : '5m',
    filter,
    clusterSelector: saved?.clusterSelector ?? '',
  };
}

export type RuleDraft = ReturnType<typeof ruleDraftOf>;

/** The changes to make when another metric is chosen. The threshold is cleared if the unit differs. */
export const withMetric = (draft: RuleDraft, metric: Metric): Partial<RuleDraft> =>
  unitsOf(metric) === unitsOf(draft.metric) ? { metric } : { metric, threshold: blankThresholdInput(metric) };

export function withLevel(draft: RuleDraft, level: Level): Partial<RuleDraft> {
  const metric = METRICS[draft.metric].levels.includes(level) ? draft.metric : defaultMetricAt(level);
  return { level, ...withMetric(draft, metric) };
}

export function withSignal(draft: RuleDraft, signal: RuleDraft['signal']): Partial<RuleDraft> {
  const { levels, within } = SIGNALS[signal];
  const level = levels.includes(draft.level) ? draft.level : levels[0];
  return { signal, within: within?.initial ?? '', ...withLevel(draft, level) };
}

const durationInput = (text: string): string | null => (/^\s*(0+\s?[a-z]*)?\s*$/.test(text) ? null : text);

/** The input fields that decide when the rule fires. */
export function conditionInput(draft: RuleDraft) {
  const { signal, level, metric, comparison, clusterSelector } = draft;
  return {
    signal,
    level,
    ...(signal === 'METRIC' && { metric, comparison, threshold: parseThresholdInput(draft.threshold) }),
    within: durationInput(draft.within),
    duration: durationInput(draft.duration),
    filter: filterInput(draft.filter, level),
    clusterSelector,
  };
}

export function ruleInput(draft: RuleDraft) {
  const { name, description, runbookUrl, labels, severity } = draft;
  return {
    name,
    description,
    runbookUrl,
    labels: withoutBlankRows(labels),
    severity,
    ...conditionInput(draft),
  };
}

/** Checks the durations and the threshold, which the server would reject without naming the field. */
export function validateDraft(draft: RuleDraft): UserError[] {
  const durationErrors = (['within', 'duration'] as const)
    .filter((key) => !/^\s*(\d+(\.\d+)?\s?(ms|s|m|h|d|w)\s*)+$/.test(durationInput(draft[key]) ?? '1s'))
    .map((key) => ({ field: [key], message: 'Give a number and a unit, such as 90s, 15m, 2h or 4d.' }));
  const unreadable = draft.signal === 'METRIC' && parseThresholdInput(draft.threshold) === null;
  return unreadable
    ? [{ field: ['threshold'], message: 'Give a number, such as 90 or 1.5.' }, ...durationErrors]
    : durationErrors;
}
