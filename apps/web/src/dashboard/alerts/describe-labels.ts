import type { Label } from '../forms/labels-editor.js';

export const describeLabels = (labels: readonly Label[]): string =>
  labels.map(({ key, value }) => `${key}=${value}`).join(', ');
