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

/**
 * Collects a repeated flag. An empty name, as from an unset shell variable, is refused so that it cannot mean "no
 * limit".
 */
export function collectName(text: string, earlier: string[] = []): string[] {
  if (!text.trim()) throw new InvalidArgumentError('It must not be empty.');
  return [...earlier, text.trim()];
}

/** Collects a repeated flag whose value may also be a comma-separated list. */
export const collectNames = (text: string, earlier: string[] = []): string[] =>
  text.split(',').reduce((names, name) => collectName(name, names), earlier);
