import { isDeepStrictEqual } from 'node:util';
import type { ApiObject, Collection } from './collection.js';

export interface Change {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: ApiObject;
}

/** The watch events of one place that held `before` and now holds `after`. */
export function changesOf(before: ApiObject | null, after: ApiObject | null): Change[] {
  const change = (type: Change['type'], object: ApiObject | null) => (object ? [{ type, object }] : []);
  if (before?.metadata.uid !== after?.metadata.uid)
    return [...change('DELETED', before), ...change('ADDED', after)];
  return isDeepStrictEqual(before, after) ? [] : change('MODIFIED', after);
}

/** From null, every object is added. What came and went in between is skipped. */
export function* changesIn(collection: Collection, from: number | null, to: number): Generator<Change> {
  for (const place of collection.places) {
    if (from !== null && (collection.nextChange?.(place, from) ?? Infinity) > to) continue;
    yield* changesOf(from === null ? null : collection.objectAt(place, from), collection.objectAt(place, to));
  }
}
