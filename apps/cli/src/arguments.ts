import { InvalidArgumentError } from 'commander';
import { duration } from '#platform/config/light';

export function parseDuration(text: string): string {
  const { error } = duration.safeParse(text);
  if (error)
    throw new InvalidArgumentError(`It ${error.issues.map(({ message }) => message).join(' and ')}.`);
  return text;
}

export function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

export function parsePrice(text: string): number {
  const price = text.trim() === '' ? NaN : Number(text);
  if (price >= 0 && Number.isFinite(price)) return price;
  throw new InvalidArgumentError('It must be a number such as 0.03, with no currency sign.');
}

/** An empty value, as from an unset shell variable, is refused so that it cannot mean "all" or "no limit". */
export function parseText(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It must not be empty.');
  return text.trim();
}

/** Collects a repeated flag. */
export const collectName = (text: string, earlier: string[] = []): string[] => [...earlier, parseText(text)];

/** Collects a repeated flag whose value may also be a comma-separated list. */
export const collectNames = (text: string, earlier: string[] = []): string[] =>
  text.split(',').reduce((names, name) => collectName(name, names), earlier);
