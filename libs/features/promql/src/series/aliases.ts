import type { Matcher } from '../engine/source.js';

export const isPositive = ({ operator }: Matcher): boolean => !operator.startsWith('!');

/**
 * Chooses among the values that different Prometheus setups give a label. It is the first, unless the selector asks for
 * another. A series has only one of them, so a sum counts it once.
 */
export function chooseAlias(
  matchers: readonly Matcher[],
  label: string,
  values: readonly [string, ...string[]],
): string {
  const own = matchers.filter(({ name }) => name === label);
  const asked =
    own.some(isPositive) && values.find((value) => own.every((matcher) => matcher.matches(value)));
  return asked || values[0];
}

/** Whether the selector accepts only this value of a label, which it names. */
export const asksFor = (matchers: readonly Matcher[], label: string, value: string): boolean =>
  matchers.some(
    (matcher) =>
      matcher.name === label &&
      isPositive(matcher) &&
      matcher.literals?.length === 1 &&
      matcher.literals[0] === value,
  );

/** Returns the only values that a label can have, or undefined if the matchers do not list them. */
export const listedValues = (matchers: readonly Matcher[], label: string): readonly string[] | undefined =>
  matchers.find((matcher) => matcher.name === label && isPositive(matcher) && matcher.literals)?.literals ??
  undefined;
