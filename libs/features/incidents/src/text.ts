import stripAnsi from 'strip-ansi';
import { plainText } from '#platform/common';

const MAX_NAME_LENGTH = 253;
const MAX_MESSAGE_LENGTH = 1000;
/** Before 1.1.8, runc quotes an environment variable that it rejects, such as a binary Secret, with its value. */
const ENVIRONMENT_VALUE = /(?<=environment variable value can't contain null)([^=]*=).*/;

const oneLine = (text: unknown, maxLength: number): string =>
  typeof text === 'string' ? plainText(stripAnsi(text), maxLength) : '';

export const toName = (text: unknown): string => oneLine(text, MAX_NAME_LENGTH);
export const toMessage = (text: unknown): string | null =>
  oneLine(text, MAX_MESSAGE_LENGTH).replace(ENVIRONMENT_VALUE, '$1…') || null;

/** Replaces NUL characters and lone surrogates, which PostgreSQL cannot store. */
export const toStorableText = (text: string): string => text.replace(/[\0\p{Cs}]/gu, '\uFFFD');

/**
 * Normalizes text for searching: it removes terminal color codes, and converts to upper case regardless of the
 * database's locale. Lower case would not work, because in Greek it depends on the next letter.
 */
export const toSearchText = (...parts: (string | null)[]): string =>
  toStorableText(parts.flatMap((part) => (part ? stripAnsi(part) : [])).join('\n'))
    .toLowerCase()
    .toUpperCase();
