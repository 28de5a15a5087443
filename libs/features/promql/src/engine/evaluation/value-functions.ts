import { ABSENT } from './rows.js';

const DAY_MS = 86_400_000;

function ofDate(read: (date: Date) => number): (seconds: number) => number {
  return (seconds) => read(new Date(Math.trunc(seconds) * 1000));
}

/** The functions of one sample's value and up to two scalars. */
export const VALUE_FUNCTIONS: Record<string, (value: number, a?: number, b?: number) => number> = {
  abs: Math.abs,
  ceil: Math.ceil,
  floor: Math.floor,
  exp: Math.exp,
  sqrt: Math.sqrt,
  ln: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  sgn: Math.sign,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  asinh: Math.asinh,
  acosh: Math.acosh,
  atanh: Math.atanh,
  deg: (value) => (value * 180) / Math.PI,
  rad: (value) => (value * Math.PI) / 180,
  // Dividing by the inverse gives 0.3 where multiplying by 0.1 would give 0.30000000000000004.
  round: (value, nearest = 1) => Math.floor(value * (1 / nearest) + 0.5) / (1 / nearest),
  clamp: (value, min = NaN, max = NaN) => (max < min ? ABSENT : Math.max(min, Math.min(max, value))),
  clamp_min: (value, min = NaN) => Math.max(min, value),
  clamp_max: (value, max = NaN) => Math.min(max, value),
  minute: ofDate((date) => date.getUTCMinutes()),
  hour: ofDate((date) => date.getUTCHours()),
  day_of_week: ofDate((date) => date.getUTCDay()),
  day_of_month: ofDate((date) => date.getUTCDate()),
  day_of_year: ofDate((date) => (date.getTime() - date.setUTCMonth(0, 0)) / DAY_MS),
  days_in_month: ofDate((date) => new Date(date.setUTCMonth(date.getUTCMonth() + 1, 0)).getUTCDate()),
  month: ofDate((date) => date.getUTCMonth() + 1),
  year: ofDate((date) => date.getUTCFullYear()),
};
