import { expect, test } from '@jest/globals';
import { groupMarkers } from './markers.js';

const EXTENT = { from: 1000, to: 2000 };
const timesOf = (markers) =>
  groupMarkers(markers, EXTENT, 20).map(({ members }) => members.map(({ time }) => time));

test('markers outside the chart are left out, and close ones join the latest of them', () => {
  const markers = [2100, 1885, 1900, 1890, 1870, 1000, 999].map((time) => ({ kind: 'incident', time }));
  expect(timesOf(markers)).toEqual([[1900, 1890, 1885], [1870], [1000]]);
  expect(groupMarkers(markers, EXTENT, 20)[0].span).toEqual({ from: 1885, to: 1900 });
});

test('a rollout is hidden neither by the incident nor by the scaling that follows it', () => {
  const markers = [
    { kind: 'change', time: 1502 },
    { kind: 'incident', time: 1501 },
    { kind: 'rollout', time: 1500 },
  ];
  expect(timesOf(markers)).toEqual([[1501], [1500, 1502]]);
});

test('hundreds of markers make as many groups as fit, and none is lost', () => {
  const groups = timesOf(
    Array.from({ length: 500 }, (_, index) => ({ kind: 'change', time: 1000 + 2 * index })),
  );
  expect([groups.length, groups.flat().length]).toEqual([50, 500]);
});
