import type { InputErrors } from '#platform/api';
import { labelKeyProblem, labelValueProblem } from '#platform/kubernetes';
import type { ClusterUpdateInput, LabelInput } from '../cluster-inputs.js';

const MAX_LABELS = 64;
const tooMany = (max: number): string => `may have at most ${max} entries.`;

/** Validates a list of labels, and returns it as a map. */
export function readLabels(
  labels: readonly LabelInput[],
  errors: InputErrors,
  max = MAX_LABELS,
): Record<string, string> {
  if (labels.length > max) {
    errors.add(tooMany(max));
    return {};
  }
  const values = new Map<string, string>();
  for (const [index, label] of labels.entries()) {
    const [key, value] = [label.key.trim(), label.value.trim()];
    const labelErrors = errors.at(String(index));
    const keyProblem = labelKeyProblem(key);
    const valueProblem = labelValueProblem(value);
    if (keyProblem) labelErrors.at('key').add(`is not valid. ${keyProblem}`);
    else if (values.has(key)) labelErrors.at('key').add('is in the list twice.');
    if (valueProblem) labelErrors.at('value').add(`is not valid. ${valueProblem}`);
    values.set(key, value);
  }
  return Object.fromEntries(values);
}

/** Returns the labels after an update, or undefined if the update does not mention labels. */
export function mergeLabels(
  { labels, setLabels, removeLabels }: Readonly<ClusterUpdateInput>,
  stored: Readonly<Record<string, string>>,
  errors: InputErrors,
): Record<string, string> | undefined {
  if (labels !== undefined) {
    if (setLabels || removeLabels) {
      errors.at('labels').add('cannot be given together with setLabels or removeLabels.');
    }
    return readLabels(labels ?? [], errors.at('labels'));
  }
  if (!setLabels && !removeLabels) return undefined;
  const removed = new Set(removeLabels?.map((key) => key.trim()));
  const setLabelsErrors = errors.at('setLabels').about('labels');
  const merged = {
    ...Object.fromEntries(Object.entries(stored).filter(([key]) => !removed.has(key))),
    ...readLabels(setLabels ?? [], setLabelsErrors),
  };
  if (Object.keys(merged).length > MAX_LABELS) setLabelsErrors.add(tooMany(MAX_LABELS));
  return merged;
}
