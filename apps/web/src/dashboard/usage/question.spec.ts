import { expect, test } from '@jest/globals';
import { questionOf } from './question.js';

const ask = (search) => questionOf(new URLSearchParams(search));

test('days run from midnight to midnight in the time zone, across a change of the clocks', () => {
  expect(ask('from=2026-10-01&to=2026-10-25&zone=Europe/Berlin&month=last')).toMatchObject({
    range: { start: '2026-09-30T22:00:00.000Z', end: '2026-10-25T23:00:00.000Z' },
    month: null,
  });
});

test('a label groups by itself or beside the others, and a price of 0 is a price', () => {
  expect(ask('label=+team').groupBy).toEqual(['LABEL']);
  expect(ask('label=team&by=cluster&sentGib=0')).toMatchObject({
    groupBy: ['CLUSTER', 'LABEL'],
    prices: { sentGib: 0 },
  });
});

test('a mangled link gives way to the defaults', () => {
  expect(ask('by=pod&from=soon&period=week&coreHour=much')).toMatchObject({
    groupBy: ['NAMESPACE'],
    range: null,
    period: undefined,
    prices: null,
  });
});
