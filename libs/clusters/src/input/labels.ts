import type { Faults } from '#api';
import { labelKeyProblem, labelValueProblem } from '#kubernetes';
import type { LabelInput } from '../cluster-inputs.js';

const MAX_LABELS = 64;

export function readLabels(labels: LabelInput[], faults: Faults): Record<string, string> {
  if (labels.length > MAX_LABELS) {
    faults.add(`may have at most ${MAX_LABELS} entries.`);
    return {};
  }
  const values = new Map<string, string>();
  for (const [index, label] of labels.entries()) {
    const [key, value] = [label.key.trim(), label.value.trim()];
    const here = faults.at(String(index));
    const keyProblem = labelKeyProblem(key);
    const valueProblem = labelValueProblem(value);
    if (keyProblem) here.at('key').add(`is not valid. ${keyProblem}`);
    else if (values.has(key)) here.at('key').add('is in the list twice.');
    if (valueProblem) here.at('value').add(`is not valid. ${valueProblem}`);
    values.set(key, value);
  }
  return Object.fromEntries(values);
}
