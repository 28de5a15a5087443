import { Refusal, wholeNumber } from './replies.js';
import type { Selection } from './selection.js';

/** One page. Its token holds the time of the first, so that all the pages show one moment. */
export function listPage(selection: Selection, query: URLSearchParams, now: number): object {
  const token = query.get('continue') ?? '';
  if (!/^(\d{1,15}-\d{1,15})?$/.test(token)) throw new Refusal(400, 'the continue key is not valid');
  const [time = now, first = 0] = token ? token.split('-').map(Number) : [];
  const limit = wholeNumber(query, 'limit') ?? 0;

  const { places, type } = selection;
  const items: object[] = [];
  let next = first;
  while (next < places.length && (limit === 0 || items.length < limit)) {
    const object = selection.objectAt(places[next++], time);
    if (object) items.push(selection.present(object, time));
  }
  const metadata = {
    resourceVersion: String(time),
    ...(next < places.length && { continue: `${time}-${next}` }),
  };
  return { ...type, kind: `${type.kind}List`, metadata, items };
}
