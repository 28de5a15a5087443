import type { Price } from './operations.js';

export const AMOUNT_LABELS = {
  nodeHour: 'Node-hour',
  coreHour: 'Core-hour',
  gibHour: 'GiB-hour',
  gpuHour: 'GPU-hour',
  claimGibHour: 'PVC GiB-hour',
  sentGib: 'GiB sent',
};

export type AmountName = keyof typeof AMOUNT_LABELS;

export const AMOUNT_NAMES = Object.keys(AMOUNT_LABELS) as AmountName[];

export const eachAmount = <Value>(valueOf: (name: AmountName) => Value) =>
  Object.fromEntries(AMOUNT_NAMES.map((name) => [name, valueOf(name)])) as Record<AmountName, Value>;

/** A price without amounts only ends the one before it. */
export const hasAmounts = (price: Price): boolean => AMOUNT_NAMES.some((name) => price[name] !== null);
