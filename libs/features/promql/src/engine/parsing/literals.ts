import { isUtf8 } from 'node:buffer';
import { PromqlError } from '../errors.js';

const DURATION = /^(?:(\d+)y)?(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?(?:(\d+)ms)?$/;
const UNITS_MS = [31_536_000_000, 604_800_000, 86_400_000, 3_600_000, 60_000, 1000, 1];

/** Reads a duration such as `1h30m` as milliseconds. */
export function parseDuration(text: string): number | null {
  const counts = text === '' ? null : DURATION.exec(text);
  return counts && UNITS_MS.reduce((sum, unit, index) => sum + unit * Number(counts[index + 1] ?? 0), 0);
}

/** Reads an unsigned number. A duration counts as its seconds. */
export function parseNumber(text: string): number {
  if (text.toLowerCase() === 'inf') return Infinity;
  if (/^0[0-7]+$/.test(text)) return parseInt(text, 8);
  const durationMs = parseDuration(text);
  return durationMs === null ? Number(text.replaceAll('_', '')) : durationMs / 1000;
}

const ESCAPE =
  /((?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+)|\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|\\(.)/gs;
const CHARACTERS: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

function decodeBytes(escapes: string): string {
  const codes = escapes.split('\\').slice(1);
  const bytes = Buffer.from(codes.map((code) => (code[0] === 'x' ? Number(`0${code}`) : parseInt(code, 8))));
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte)).join('');
}

/** Reads a quoted string, with Go's escapes. */
export function parseString(text: string): string {
  const mark = text.charAt(0);
  if (mark === '`') return text.slice(1, -1);
  if (!text.slice(1).replace(/\\./gs, '').endsWith(mark)) {
    throw new PromqlError('bad_data', 'unterminated quoted string');
  }
  return text.slice(1, -1).replace(ESCAPE, (escape, bytes?: string, code?: string, letter?: string) => {
    if (bytes) return decodeBytes(bytes);
    if (code) return String.fromCodePoint(parseInt(code.slice(1), 16));
    const character = letter === mark ? mark : CHARACTERS[letter ?? ''];
    if (character === undefined) throw new PromqlError('bad_data', `unknown escape sequence ${escape}`);
    return character;
  });
}
