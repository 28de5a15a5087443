import { endianness } from 'node:os';

/** ASCII text, a whole number that is not negative, or another template. */
export type TemplateValue = string | number | FilledTemplate;

/**
 * A template's fixed ASCII text, as 8-byte words. Copying short text word by word is far faster than a library call.
 */
export interface TemplateText {
  words: Float64Array;
  length: number;
}

/** A template with its values. Each piece of text is followed by its value, if it has one. */
export interface FilledTemplate {
  pieces: readonly TemplateText[];
  values: readonly TemplateValue[];
}

const ZERO = 0x30;
const BILLION = 1e9;
const WORD = 8;
const LITTLE_ENDIAN = endianness() === 'LE';

// Bytes go straight into one reused buffer: joining strings and formatting doubles is far slower.
let scratch = new Uint8Array(2 ** 18);
let scratchView = new DataView(scratch.buffer);

export function pieceOf(text: string): TemplateText {
  const words = new Float64Array(Math.ceil(text.length / WORD));
  Buffer.from(words.buffer).write(text, 'latin1');
  return { words, length: text.length };
}

function writePiece({ words, length }: TemplateText, at: number): number {
  const view = scratchView;
  if (at + length + WORD > scratch.length) return at + length;
  for (let index = 0; index < words.length; index++)
    view.setFloat64(at + index * WORD, words[index] ?? 0, LITTLE_ENDIAN);
  return at + length;
}

function writeText(text: string, at: number): number {
  const bytes = scratch;
  for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
  return at + text.length;
}

/** `value` must be less than a billion. */
function writeDigits(value: number, at: number, leastDigits: number): number {
  const bytes = scratch;
  let digits = 1;
  for (let bound = 10; bound <= value; bound *= 10) digits++;
  const end = at + Math.max(digits, leastDigits);
  for (let index = end - 1, rest = value | 0; index >= at; index--, rest = (rest / 10) | 0) {
    bytes[index] = ZERO + (rest % 10);
  }
  return end;
}

function writeNumber(value: number, at: number): number {
  if (value < BILLION) return writeDigits(value, at, 1);
  if (value > Number.MAX_SAFE_INTEGER) return writeText(String(value), at);
  const billions = Math.floor(value / BILLION);
  return writeDigits(value - billions * BILLION, writeDigits(billions, at, 1), 9);
}

/** Returns the end offset. Bytes that do not fit in the buffer are counted, but not written. */
function write({ pieces, values }: FilledTemplate, start: number): number {
  let at = start;
  let index = 0;
  for (const piece of pieces) {
    at = writePiece(piece, at);
    const value = values[index++];
    if (typeof value === 'number') at = writeNumber(value, at);
    else if (typeof value === 'string') at = writeText(value, at);
    else if (value) at = write(value, at);
  }
  return at;
}

/** Returns the bytes that `writeAll` writes. It returns their length, and is called again if the buffer was too small. */
function collect(writeAll: () => number): Buffer {
  const length = writeAll();
  if (length + WORD <= scratch.length) return Buffer.from(scratch.subarray(0, length));
  scratch = new Uint8Array(2 * length);
  scratchView = new DataView(scratch.buffer);
  return collect(writeAll);
}

/** Renders a filled template to bytes. */
export const print = (filled: FilledTemplate): Buffer => collect(() => write(filled, 0));

/** Adds a piece of fixed text, and then some ASCII text. */
export type Append = (piece: TemplateText, text?: string) => void;

/** Renders what `appendAll` appends, for a text with too many pieces to list first. It may be called twice. */
export function printAppended(appendAll: (append: Append) => void): Buffer {
  return collect(() => {
    let at = 0;
    appendAll((piece, text = '') => (at = writeText(text, writePiece(piece, at))));
    return at;
  });
}
