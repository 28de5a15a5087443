import { Level } from '#core/processing';
import { metricEnum } from '#core/query';
import { normalizeFilter, normalizeSelector, Severity } from '#features/notifications';
import { nameKey, nameProblem, normalizeName, type InputErrors } from '#platform/api';
import { DAY_MS } from '#platform/config';
import { normalizeNote } from '../note.js';
import type { AlertRuleInput } from './rule-input.js';
import { normalizeRuleLabels } from './rule-labels.js';
import type { RuleDefinition } from './rule.js';
import { normalizeRunbookUrl } from './runbook-url.js';
import { AlertSignal, Comparison, SIGNALS } from './signals.js';

const MAX_DAYS = 365;
const METRIC_FIELDS = ['metric', 'comparison', 'threshold'] as const;
/** These fields are cleared when the signal changes, because their meaning depends on it. */
const SIGNAL_FIELDS_CLEARED = { level: null, metric: null, comparison: null, threshold: null, within: null };

/** Applies the input to a stored rule, or to the defaults. The result is invalid if any error was added. */
export function defineRule(
  stored: RuleDefinition | null,
  input: AlertRuleInput,
  errors: InputErrors,
): RuleDefinition {
  const signal = input.signal ?? stored?.signal ?? AlertSignal.METRIC;
  const changes = Object.entries(input).filter(([, value]) => value !== undefined);
  const given: AlertRuleInput = {
    ...stored,
    ...(signal !== stored?.signal && SIGNAL_FIELDS_CLEARED),
    ...Object.fromEntries(changes),
  };
  const name = normalizeName(given.name ?? '');
  const problem = nameProblem(name);
  if (problem) errors.at('name').add(problem);

  const { levels, withinMs = null } = SIGNALS[signal];
  const level = given.level ?? (levels.length === 1 ? levels[0] : undefined);
  if (!level || !levels.includes(level))
    errors.at('level').add(`must be ${levels.join(' or ')} for the signal ${signal}.`);
  if (withinMs === null && given.within) errors.at('within').add(`does not apply to the signal ${signal}.`);
  for (const length of ['within', 'duration'] as const) {
    if ((given[length] ?? 0) > MAX_DAYS * DAY_MS) errors.at(length).add(`may be at most ${MAX_DAYS}d.`);
  }

  return {
    name,
    nameKey: nameKey(name),
    description: normalizeNote(given.description, errors.at('description')),
    labelMap:
      input.labels === undefined
        ? (stored?.labelMap ?? {})
        : normalizeRuleLabels(input.labels ?? [], errors.at('labels')),
    runbookUrl: normalizeRunbookUrl(given.runbookUrl, errors.at('runbookUrl')),
    enabled: given.enabled ?? stored?.enabled ?? true,
    severity: given.severity ?? stored?.severity ?? Severity.WARNING,
    signal,
    level: level ?? Level.CLUSTER,
    ...thresholdOf(signal, level, given, errors),
    within: given.within ?? withinMs,
    duration: given.duration ?? null,
    filter: normalizeFilter(given.filter, level, errors.at('filter')),
    clusterSelector: normalizeSelector(given.clusterSelector, errors.at('clusterSelector')),
    scope: null,
  };
}

function thresholdOf(
  signal: AlertSignal,
  level: Level | undefined,
  given: AlertRuleInput,
  errors: InputErrors,
): Pick<RuleDefinition, (typeof METRIC_FIELDS)[number]> {
  const { metric = null, comparison = null, threshold = null } = given;
  if (signal !== AlertSignal.METRIC) {
    for (const name of METRIC_FIELDS) {
      if ((given[name] ?? null) !== null) errors.at(name).add(`does not apply to the signal ${signal}.`);
    }
    return { metric, comparison, threshold };
  }

  if (threshold === null) errors.at('threshold').add('is required for the signal METRIC.');
  else if (threshold < 0)
    errors.at('threshold').add('must not be negative, since no metric is ever negative.');
  if (metric === null) {
    errors.at('metric').add('is required for the signal METRIC.');
  } else {
    const { resource, field } = metricEnum.of(metric);
    const levels = resource.levelsOf(field);
    if (level && !levels.includes(level)) {
      errors
        .at('metric')
        .add(`${metric} is never measured at level ${level}; it is at ${levels.join(', ')}.`);
    }
    // Usage can be many times a request, but cannot go far past a limit or a capacity.
    if (field.kind === 'ratio' && !field.to.startsWith('request') && (threshold ?? 0) > 2) {
      errors.at('threshold').add(`is a fraction for ${metric}: write 0.9 for 90%.`);
    }
  }
  return { metric, comparison: comparison ?? Comparison.ABOVE, threshold };
}
