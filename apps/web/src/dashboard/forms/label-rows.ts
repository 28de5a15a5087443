export interface Label {
  key: string;
  value: string;
}

export const withoutBlankRows = (labels: readonly Label[]): Label[] =>
  labels.filter(({ key, value }) => key.trim() || value.trim());
