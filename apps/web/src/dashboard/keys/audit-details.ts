import { formatDateTime, formatStep } from '../format/time.js';

/** The arguments that the audit trail stores in milliseconds. */
const DURATIONS = new Set(['duration', 'within', 'expiresIn']);
const TIMES = new Set(['endsAt', 'expiresAt']);

const inWords = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function valueInWords(name: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => valueInWords(name, item)).join(', ') || 'none';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number' && DURATIONS.has(name)) return formatStep(value / 1000);
  if (typeof value === 'number' && TIMES.has(name)) return formatDateTime(value);
  if (typeof value === 'number' || typeof value === 'string') return String(value) || 'none';
  // Labels are the only objects that come in a list.
  return value ? Object.values(value).join('=') : 'none';
}

/** A mutation's arguments as "name: value", without the id and the name that the entry shows already. */
export function auditDetails(given: unknown, subjectName: string | null): string[] {
  return Object.entries(given ?? {}).flatMap(([name, value]: [string, unknown]) => {
    if (name === 'id' || (name === 'name' && value === subjectName)) return [];
    if (typeof value === 'object' && value !== null && !Array.isArray(value))
      return auditDetails(value, subjectName);
    return `${inWords(name)}: ${valueInWords(name, value)}`;
  });
}
