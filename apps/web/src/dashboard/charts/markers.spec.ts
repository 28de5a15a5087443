import { expect, test } from '@jest/globals';
import { placeMarkers } from './markers.js';

test('markers outside the chart are left out, and close ones become the latest of them', () => {
  const markers = [2100, 1900, 1890, 1885, 1870, 1000, 999].map((time) => ({ time }));
  expect(
    placeMarkers(markers, { from: 1000, to: 2000 }).map(({ place, covered }) => [place, covered]),
  ).toEqual([
    [0.9, 2],
    [0.87, 0],
    [0, 0],
  ]);
});

test('a rollout is not covered by the incident that follows it', () => {
  const markers = [
    { kind: 'incident', time: 1501 },
    { kind: 'rollout', time: 1500 },
  ];
  expect(placeMarkers(markers, { from: 1000, to: 2000 })).toMatchObject(markers);
});
