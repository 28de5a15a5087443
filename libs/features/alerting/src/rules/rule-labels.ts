import { mapKeys } from 'es-toolkit';
import { readLabels, type LabelInput } from '#core/clusters';
import type { Labels } from '#core/processing';
import { isIdentityLabel } from '#features/notifications';
import type { InputErrors } from '#platform/api';
import { exportedLabelName } from '#platform/common';

const MAX_RULE_LABELS = 20;
const EXPORTED_PREFIX = exportedLabelName('');

/** Alertmanager refuses a label name that has a dot, a dash or a slash. */
const sentName = (key: string): string => exportedLabelName(key).slice(EXPORTED_PREFIX.length);

/** Returns a rule's labels under the names that receivers get. */
export const sentLabels = (labels: Labels): Labels => mapKeys(labels, (_, key) => sentName(key));

function keyProblem(key: string, earlierKeys: readonly string[]): string | null {
  const name = sentName(key);
  if (/^\d/.test(name)) return 'must start with a letter, as Alertmanager requires.';
  if (isIdentityLabel(name) || name.startsWith(EXPORTED_PREFIX))
    return `is reserved, because kubetide sets the label ${name} itself.`;
  const twin = earlierKeys.find((other) => sentName(other) === name);
  return twin === undefined ? null : `and ${twin} would both be sent as ${name}.`;
}

/** Validates a rule's labels, and returns them as a map. */
export function normalizeRuleLabels(list: readonly LabelInput[], errors: InputErrors): Labels {
  const errorsBefore = errors.all.length;
  const labels = readLabels(list, errors, MAX_RULE_LABELS);
  if (errors.all.length > errorsBefore) return labels;
  const keys = list.map(({ key }) => key.trim());
  for (const [index, key] of keys.entries()) {
    const labelErrors = errors.at(String(index));
    const problem = keyProblem(key, keys.slice(0, index));
    if (problem) labelErrors.at('key').add(problem);
    if (!labels[key])
      labelErrors.at('value').add('must not be empty, because receivers ignore such a label.');
  }
  return labels;
}
