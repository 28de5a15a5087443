// Writes the JSON of a successful reply in pieces, so that a large one neither blocks the thread nor is held whole.
import { TimeSlice } from '#platform/common';
import { formatValue, type QueryResult } from '../engine/index.js';
import type { ResultSeries } from '../engine/query.js';

const CHUNK_CHARACTERS = 2 ** 16;
/** The steps of a range query are the same for all series, so their text is kept. Raw samples have many more times. */
const MAX_TIMES_KEPT = 2 ** 15;
const TRUNCATED = 'results truncated due to limit';

/** Prometheus writes an exponent for the same samples as JavaScript, but with at least two digits. */
function sampleText(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-6 && size < Infinity) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return Number.isFinite(value) ? String(value).replace(/e-(\d)$/, 'e-0$1') : formatValue(value);
}

function seriesWriter(): (series: ResultSeries) => string {
  const openings = new Map<number, string>();
  return ({ labels, times, values }) => {
    let text = '';
    let [last, closing] = [NaN, ''];
    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      const value = values[index] as number;
      let opening = openings.get(time);
      if (opening === undefined) {
        opening = `,[${time / 1000},"`;
        if (openings.size < MAX_TIMES_KEPT) openings.set(time, opening);
      }
      if (!closing || !Object.is(value, last)) [last, closing] = [value, `${sampleText(value)}"]`];
      text += opening + closing;
    }
    return `{"metric":${JSON.stringify(labels)},"values":[${text.slice(1)}]}`;
  };
}

function* list<Item>(
  items: readonly Item[],
  limit: number,
  write: (item: Item) => string,
): Generator<string> {
  yield '[';
  for (const [index, item] of items.slice(0, limit).entries()) yield (index > 0 ? ',' : '') + write(item);
  yield ']';
}

function ending(warnings: readonly string[], infos: readonly string[] = []): string {
  const member = (name: string, notes: readonly string[]): string =>
    notes.length > 0 ? `,"${name}":${JSON.stringify(notes)}` : '';
  return `${member('warnings', warnings)}${member('infos', infos)}}`;
}

const OPENING = '{"status":"success","data":';

export const dataReply = (data: unknown): string[] => [OPENING, JSON.stringify(data), ending([])];

export function* listReply(items: readonly unknown[], limit: number): Generator<string> {
  yield OPENING;
  yield* list(items, limit, (item) => JSON.stringify(item));
  yield ending(items.length > limit ? [TRUNCATED] : []);
}

/** `timeMs` is the time of an instant query. */
export function* queryReply(result: QueryResult, timeMs: number, limit: number): Generator<string> {
  const time = timeMs / 1000;
  let count = 0;
  yield `${OPENING}{"resultType":"${result.type}","result":`;
  if (result.type === 'matrix') {
    count = result.series.length;
    yield* list(result.series, limit, seriesWriter());
  } else if (result.type === 'vector') {
    count = result.samples.length;
    yield* list(result.samples, limit, ({ labels, value }) =>
      JSON.stringify({ metric: labels, value: [time, sampleText(value)] }),
    );
  } else {
    yield JSON.stringify([time, result.type === 'scalar' ? formatValue(result.value) : result.value]);
  }
  yield `}${ending(count > limit ? [...result.warnings, TRUNCATED] : result.warnings, result.infos)}`;
}

/** Joins pieces until there are `length` characters, or no more pieces. */
function take(pieces: Iterator<string>, length: number): string {
  let text = '';
  while (text.length < length) {
    const piece = pieces.next();
    if (piece.done) break;
    text += piece.value;
  }
  return text;
}

async function* inChunks(first: string, pieces: Iterator<string>): AsyncGenerator<string, void> {
  const slice = new TimeSlice();
  for (let chunk = first; chunk; chunk = take(pieces, CHUNK_CHARACTERS)) {
    yield chunk;
    if (slice.isUsedUp()) await slice.yield();
  }
}

/** A short reply is one text, which is not worth streaming or compressing. Other work runs between a long one's chunks. */
export function replyBody(reply: Iterable<string>): string | AsyncGenerator<string, void> {
  const pieces = reply[Symbol.iterator]();
  const first = take(pieces, CHUNK_CHARACTERS);
  return first.length < CHUNK_CHARACTERS ? first : inChunks(first, pieces);
}
