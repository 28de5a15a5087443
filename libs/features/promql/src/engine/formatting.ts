import type { Labels } from './source.js';

/** Writes the shortest decimal that reads back as the value, without an exponent. */
export function formatValue(value: number): string {
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  if (size >= 1e-6 && size < 1e21) return String(value);
  if (Number.isNaN(value)) return 'NaN';
  if (size === Infinity) return value > 0 ? '+Inf' : '-Inf';
  const [mantissa = '', exponent] = size.toExponential().split('e');
  const digits = mantissa.replace('.', '');
  const power = Number(exponent);
  const decimal = power < 0 ? `0.${'0'.repeat(-power - 1)}${digits}` : digits.padEnd(power + 1, '0');
  return value < 0 ? `-${decimal}` : decimal;
}

/** A byte that is not UTF-8 is held as a lone surrogate, and is shown as that byte. */
export function quote(text: string): string {
  return JSON.stringify(text).replaceAll('\\udc', '\\x');
}

export function formatLabels(labels: Labels): string {
  const pairs = Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${pairs.map(([name, value]) => `${name}=${quote(value)}`).join(', ')}}`;
}
