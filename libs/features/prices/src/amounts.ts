/** What each resource costs, in the user's currency. Null means that it has no price. */
export interface Rates {
  coreHour: number | null;
  gibHour: number | null;
  gpuHour: number | null;
  claimGibHour: number | null;
  sentGib: number | null;
}

/** What one stored price says. Null leaves an amount to the prices of lower precedence. */
export interface Amounts extends Rates {
  nodeHour: number | null;
}

export const AMOUNT_NAMES = [
  'nodeHour',
  'coreHour',
  'gibHour',
  'gpuHour',
  'claimGibHour',
  'sentGib',
] as const satisfies readonly (keyof Amounts)[];

export type AmountName = (typeof AMOUNT_NAMES)[number];

export const eachAmount = (valueOf: (name: AmountName) => number | null): Amounts =>
  Object.fromEntries(AMOUNT_NAMES.map((name) => [name, valueOf(name)])) as Record<AmountName, number | null>;

/** A price without amounts only ends the one before it. */
export const hasAmounts = (amounts: Amounts): boolean => AMOUNT_NAMES.some((name) => amounts[name] !== null);

/** No price at all counts as a price without amounts. */
export const haveSameAmounts = (a: Amounts | undefined, b: Amounts | undefined): boolean =>
  AMOUNT_NAMES.every((name) => (a?.[name] ?? null) === (b?.[name] ?? null));
