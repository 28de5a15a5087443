import type { Label } from '../forms/label-rows.js';

export const describeLabels = (labels: readonly Label[]): string =>
  labels.map(({ key, value }) => `${key}=${value}`).join(', ');
