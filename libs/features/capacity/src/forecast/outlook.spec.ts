import { chunk, mean, range } from 'es-toolkit';
import { outlookOf } from './outlook.js';

/** `requests` and `allocatable` take the days since the start. */
function outlook({ requests, allocatable = () => 100, days = 28 }) {
  const hourly = (valueAt) => range(24 * days).map((hour) => valueAt((hour + 1) / 24));
  const daily = (valueAt) => chunk(hourly(valueAt), 24).map((day) => (day.includes(null) ? null : mean(day)));
  const amounts = { requests, allocatable };
  return outlookOf(async (amount, by) =>
    by === 'day' ? daily(amounts[amount]) : hourly(amounts[amount]).slice(-7 * 24),
  );
}

const isDaytime = (day) => day % 1 >= 0.25 && day % 1 < 0.75;
const isWeekend = (day) => day % 7 > 5 || day % 7 === 0;
const nodesFor = (cores) => 4 * Math.ceil(cores / 0.8 / 4);
const growing = (day) => 32 + day;

test('steady growth fills what is free', async () => {
  expect(await outlook({ requests: growing })).toEqual({
    kind: 'filling',
    daysLeft: expect.closeTo(40),
    growthPerDay: expect.closeTo(1),
  });
});

test.each([
  ['a spike', (day) => growing(day) + (day > 24 && day <= 25 ? 35 : 0)],
  ['a day with half the nodes unread', (day) => growing(day) / (day > 3 && day <= 4 ? 2 : 1)],
  ['a gap of five days', (day) => (day > 10 && day <= 15 ? null : growing(day))],
])('%s hardly moves the forecast', async (_, requests) => {
  const { daysLeft } = await outlook({ requests });
  expect(Math.abs(daysLeft - 40)).toBeLessThan(5);
});

test('the daily peak fills a pool, and not the average', async () => {
  const { daysLeft } = await outlook({ requests: (day) => growing(day) + (isDaytime(day) ? 20 : 0) });
  expect(daysLeft).toBeCloseTo(20);
});

test.each([
  ['flat', () => 0.1 + 0.2],
  ['falling', (day) => 90 - day],
  ['growth that stopped', (day) => growing(Math.min(day, 12))],
  ['growth that was reversed', (day) => (day < 20 ? growing(day) : 30)],
])('%s requests are no trend', async (_, requests) => {
  expect(await outlook({ requests })).toEqual({ kind: 'steady' });
});

test('one step is no trend, on whichever day it is', async () => {
  for (const days of [7, 8, 14, 28]) {
    for (const step of range(1, days))
      expect(await outlook({ days, requests: (day) => (day <= step ? 40 : 80) })).toEqual({ kind: 'steady' });
  }
});

test('a weekly cycle is no trend, on whichever weekday the history starts', async () => {
  for (const days of range(7, 29)) {
    for (const offset of range(7)) {
      const requests = (day) => (isWeekend(day + offset) ? 40 : 90);
      expect(await outlook({ days, requests })).toEqual({ kind: 'steady' });
    }
  }
});

test('six days are too few, and history that ended a week ago is too old', async () => {
  expect(await outlook({ days: 6, requests: growing })).toEqual({ kind: 'unknown' });
  expect(await outlook({ requests: (day) => (day > 21 ? null : growing(day)) })).toEqual({ kind: 'unknown' });
});

test('more than a year ahead is not forecast', async () => {
  expect(await outlook({ requests: (day) => 30 + day / 10 })).toEqual({ kind: 'distant' });
});

test('a pool that an autoscaler keeps growing does not fill', async () => {
  const allocatable = (day) => nodesFor(growing(day));
  expect(await outlook({ requests: growing, allocatable })).toEqual({ kind: 'keeping up' });
});

test("a pool that shrinks at night is measured at the day's size", async () => {
  const requests = (day) => (isDaytime(day) ? growing(day) + 20 : growing(day) - 20);
  const allocatable = (day) => (isDaytime(day) ? 100 : 44);
  expect((await outlook({ requests, allocatable })).daysLeft).toBeCloseTo(20);
});

test('nodes that were added once count at once, and are no trend', async () => {
  const allocatable = (day) => (day > 27.9 ? 140 : 100);
  expect((await outlook({ requests: growing, allocatable })).daysLeft).toBeCloseTo(80);
});
