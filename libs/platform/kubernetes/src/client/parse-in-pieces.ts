import { isRecord, parseJson } from '#platform/common';
import { decode, MIB } from './body.js';

/** V8 maps new memory for each string of over 128 KiB, which takes a fifth of the time of parsing it. */
const PIECE_BYTES = 120 * 1024;
/** Node keeps a longer string outside V8's heap. */
const MAX_BYTES = MIB;
const [COMMA, OPEN_ARRAY, CLOSE_ARRAY, CLOSE_OBJECT] = [44, 91, 93, 125];

/** The array that is the last member of a JSON object, and the first key of each of its items. */
export interface LastArray {
  name: string;
  firstKey: string;
}

/** Parses the bytes from `start` as if they began with `first`, and had `ending` at `end`. */
function parseBetween(bytes: Buffer, start: number, first: number, end: number, ending: number[]): unknown {
  const piece = bytes.subarray(start, end + ending.length);
  const [ownFirst = 0, ownEnding] = [piece[0], [...piece.subarray(end - start)]];
  piece[0] = first;
  piece.set(ending, end - start);
  const text = decode(piece);
  piece[0] = ownFirst;
  piece.set(ownEnding, end - start);
  return parseJson(text);
}

/**
 * Parses a JSON object that ends in a long array, by cutting it wherever an item seems to start. A wrong cut leaves a
 * piece that is not valid JSON. Returns undefined then, and for any other text, which the caller must parse whole.
 */
export function parseInPieces(bytes: Buffer, { name, firstKey }: LastArray): unknown {
  if (bytes.length <= PIECE_BYTES || bytes.length > MAX_BYTES) return undefined;
  const arrayEnd = bytes.lastIndexOf(CLOSE_ARRAY);
  if (!/^\][ \t\r\n]*\}[ \t\r\n]*$/.test(bytes.toString('latin1', arrayEnd))) return undefined;
  const cutAfter = (start: number): number => {
    if (arrayEnd - start <= PIECE_BYTES) return arrayEnd;
    const key = bytes.lastIndexOf(`"${firstKey}"`, start + PIECE_BYTES);
    return key < 0 ? -1 : bytes.lastIndexOf(COMMA, key);
  };

  let start = cutAfter(0);
  if (start <= 0) return undefined;
  const object = parseBetween(bytes, 0, bytes.readUInt8(0), start, [CLOSE_ARRAY, CLOSE_OBJECT]);
  if (!isRecord(object) || Object.keys(object).at(-1) !== name) return undefined;
  const pieces = [object[name]];
  for (let end; start < arrayEnd; start = end) {
    end = cutAfter(start);
    if (end <= start) return undefined;
    pieces.push(parseBetween(bytes, start, OPEN_ARRAY, end, [CLOSE_ARRAY]));
  }
  // An empty piece means a comma without an item.
  if (!pieces.every((piece) => Array.isArray(piece) && piece.length > 0)) return undefined;
  object[name] = pieces.flat();
  return object;
}
