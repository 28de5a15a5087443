import { InvalidArgumentError } from 'commander';
import { duration } from '#config/light';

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
