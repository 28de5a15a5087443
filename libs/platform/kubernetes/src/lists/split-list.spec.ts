import { expect, it, jest } from '@jest/globals';
import { splitList } from './split-list.js';

const metadata = { resourceVersion: '7', continue: 'next' };
const objects = (spec) =>
  Array.from({ length: 9000 }, (_, index) => ({ metadata: { name: `节-${index}` }, spec }));
const plain = objects({ note: 'x'.repeat(50) });

it.each([
  ['plain objects', { metadata, items: plain }],
  [
    'objects nested in objects',
    { metadata, items: objects([{ metadata: 1 }, { metadata: 2 }, { metadata: 3 }]) },
  ],
  ['text that looks like objects', { metadata, items: objects('},{"metadata":{}}],"items":[') }],
  ['strings that end in a comma', { metadata, items: plain.map(() => ['x'.repeat(50) + ',', ',']) }],
  ['metadata after the items', { items: plain, metadata }],
  ['another array after the items', { metadata, items: plain, others: plain }],
  ['other items before its own', { metadata, other: { items: plain }, items: plain.slice(5) }],
  ['no items', { metadata, items: [], others: plain }],
])('agrees with JSON.parse on a list with %s', (_, list) => {
  for (const json of [JSON.stringify(list), JSON.stringify(list, null, 1)]) {
    const split = splitList(json, JSON.parse);
    expect(split.metadata).toEqual(metadata);
    expect(JSON.stringify([...split.items]) === JSON.stringify(list.items)).toBe(true);
  }
});

it('parses only the last piece of a large list with its head', () => {
  const [json, parse] = [JSON.stringify({ metadata, items: plain }), jest.fn(JSON.parse)];
  expect([...splitList(json, parse).items]).toHaveLength(plain.length);
  expect(parse.mock.calls.map(([text]) => text.length < json.length / 5)).toEqual([true]);
});

it('throws for a list that is cut short', () => {
  const json = JSON.stringify({ metadata, items: plain }).slice(0, -1);
  expect(() => [...splitList(json, JSON.parse).items]).toThrow(/JSON/);
});
