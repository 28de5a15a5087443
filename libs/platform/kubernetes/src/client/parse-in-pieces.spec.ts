import { expect, test } from '@jest/globals';
import { parseInPieces } from './parse-in-pieces.js';

const PODS = { name: 'pods', firstKey: 'podRef' };
const pods = (count, more = {}) =>
  Array.from({ length: count }, (_, index) => ({
    podRef: { name: `web-${index}` },
    containers: [{ name: 'é,{"podRef"]}' }, { name: 'x'.repeat(3000) }],
    ...more,
  }));

test.each([
  [41, 0],
  [50, 1],
  [250, 0],
  [250, 1],
])('gives what JSON.parse gives, for %d pods and an indent of %d', (count, indent) => {
  const summary = { node: { systemContainers: [{}] }, pods: pods(count) };
  expect(parseInPieces(Buffer.from(`${JSON.stringify(summary, null, indent)}\n`), PODS)).toEqual(summary);
});

const whole = JSON.stringify({ node: {}, pods: pods(100) });

test.each([
  ['a short reply', JSON.stringify({ pods: pods(2) })],
  ['a member after the array', JSON.stringify({ pods: pods(100), node: {} })],
  ['a second array', JSON.stringify({ pods: pods(100), others: pods(1) })],
  ['another array', JSON.stringify({ pods: pods(1), others: pods(100) })],
  ['the key inside an item', JSON.stringify({ pods: [{ podRef: {}, owners: pods(100) }] })],
  ['a huge item', JSON.stringify({ pods: pods(3, { padding: 'x'.repeat(150_000) }) })],
  ['a reply that was cut short', whole.slice(0, -1)],
  ['text after the reply', `${whole}}`],
  ['a last comma', `${whole.slice(0, -2)},]}`],
  ['a long page', `<html>${' '.repeat(200_000)}]}`],
])('leaves %s unchanged for the caller', (_, text) => {
  const bytes = Buffer.from(text);
  expect(parseInPieces(bytes, PODS)).toBeUndefined();
  expect(bytes.toString() === text).toBe(true);
});
