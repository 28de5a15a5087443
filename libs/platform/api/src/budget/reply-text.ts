import { chunk } from 'es-toolkit';
import { neverSettles } from './reply-pacer.js';
import type { RequestWork } from './request-work.js';

/** Serializing this many characters takes about 5 ms. */
const CHARACTERS_PER_TURN = 250_000;

const isContainer = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !('toJSON' in value);

/** The usual length of a number or null, with its key and punctuation. */
const CHARACTERS_PER_VALUE = 16;

/** The items of a list have the same fields, so a few of them show its length. */
const ITEMS_SAMPLED = 8;

/** Estimates the length of a value's JSON. */
function lengthOf(value: unknown): number {
  if (!isContainer(value)) return CHARACTERS_PER_VALUE + (typeof value === 'string' ? value.length : 0);
  const isList = Array.isArray(value);
  const items: unknown[] = isList ? value : Object.values(value);
  const stride = isList ? Math.ceil(items.length / ITEMS_SAMPLED) : 1;
  let length = CHARACTERS_PER_VALUE;
  for (let index = 0; index < items.length; index += stride) length += stride * lengthOf(items[index]);
  return length;
}

/** Yields the JSON of a value in pieces. An object or array is split only if it is too long for one turn. */
function* piecesOf(value: unknown): Generator<string> {
  const length = lengthOf(value);
  if (!isContainer(value) || length <= CHARACTERS_PER_TURN) {
    yield JSON.stringify(value ?? null);
  } else if (Array.isArray(value)) {
    const itemsPerTurn = Math.max(1, Math.floor((value.length * CHARACTERS_PER_TURN) / length));
    for (const [index, items] of chunk<unknown>(value, itemsPerTurn).entries()) {
      yield index === 0 ? '[' : ',';
      if (items.length === 1) yield* piecesOf(items[0]);
      else yield JSON.stringify(items).slice(1, -1);
    }
    yield ']';
  } else {
    let separator = '{';
    for (const [key, item] of Object.entries(value)) {
      if (item === undefined) continue;
      yield `${separator}${JSON.stringify(key)}:`;
      yield* piecesOf(item);
      separator = ',';
    }
    yield '}';
  }
}

async function stringifyInTurns(work: RequestWork, reply: object): Promise<string> {
  const parts: string[] = [];
  let pieces: string[] = [];
  let length = 0;
  for (const piece of piecesOf(reply)) {
    pieces.push(piece);
    length += piece.length;
    if (length < CHARACTERS_PER_TURN) continue;
    parts.push(pieces.join(''));
    [pieces, length] = [[], 0];
    await work.takeTurn();
  }
  return parts.concat(pieces).join('');
}

/**
 * Serializes a finished reply, and releases all of the request's budget except the memory of that text. It never
 * settles for a stopped request.
 */
export async function replyText(work: RequestWork, reply: object): Promise<string> {
  if (work.signal.aborted) return neverSettles();
  const text = work.reply.isLarge
    ? await stringifyInTurns(work, reply).catch(neverSettles)
    : JSON.stringify(reply);
  work.startSending(text.length);
  return text;
}
