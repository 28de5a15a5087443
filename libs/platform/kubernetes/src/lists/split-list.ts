import { isRecord, parseJson } from '#platform/common';

const ITEMS_START = '"items":[';
/** Parsing this much JSON takes about a millisecond. */
const PIECE_LENGTH = 128 * 1024;
/** Enough of an item's start to have its first key, such as `{"metadata"`. */
const ITEM_START_LENGTH = 7;

type Parse = (json: string) => unknown;

/** Go writes an empty list as null. */
const isList = (value: unknown): value is { metadata?: unknown; items: unknown[] | null } =>
  isRecord(value) && (Array.isArray(value.items) || value.items === null);

/**
 * Cuts the text wherever an item seems to start. A cut inside an item or a string leaves a piece that is not valid JSON,
 * and the rest is then parsed in one step.
 */
function* parseItems(json: string, head: string, parse: Parse): Generator {
  const boundary = `,${json.slice(head.length, head.length + ITEM_START_LENGTH)}`;
  let start = head.length;
  for (let end; (end = json.indexOf(boundary, start + PIECE_LENGTH)) >= 0; start = end + 1) {
    const piece = parseJson(`[${json.slice(start, end)}]`);
    if (!Array.isArray(piece)) break;
    yield* piece;
  }
  const rest = parse(head + json.slice(start));
  if (isList(rest)) yield* rest.items ?? [];
}

/**
 * Parses a Kubernetes list, or returns null if the JSON is something else. If the metadata comes before the items, as it
 * does for built-in kinds, the items are parsed a few at a time as they are iterated. A large list then never blocks the
 * event loop, and its objects stay short-lived. `parse` must throw for invalid JSON.
 */
export function splitList(
  json: string,
  parse: Parse,
): { metadata: unknown; items: Iterable<unknown> } | null {
  const head = json.slice(0, json.indexOf(ITEMS_START) + ITEMS_START.length);
  const empty = json.length > PIECE_LENGTH ? parseJson(`${head}]}`) : null;
  if (isList(empty) && empty.metadata)
    return { metadata: empty.metadata, items: parseItems(json, head, parse) };
  const list = parse(json);
  return isList(list) ? { metadata: list.metadata, items: list.items ?? [] } : null;
}
