import { HeadStarts } from './head-start.js';

function setUp(eachMs = () => {}) {
  const clock = { ms: 0 };
  const headStarts = new HeadStarts(
    () => clock.ms,
    async () => eachMs(++clock.ms),
  );
  return { clock, headStarts };
}

it('waits until a new request has been answered', async () => {
  const { clock, headStarts } = setUp((ms) => ms === 4 && end());
  await headStarts.wait();
  expect(clock.ms).toBe(0);
  const end = headStarts.begin();
  await headStarts.wait();
  expect(clock.ms).toBe(4);
});

it('waits only once for a slow request', async () => {
  const { clock, headStarts } = setUp();
  headStarts.begin();
  await headStarts.wait();
  await headStarts.wait();
  expect(clock.ms).toBe(30);
});

it('leaves most of the time to the round when requests never stop', async () => {
  const { clock, headStarts } = setUp(() => headStarts.begin());
  for (let node = 0; node < 500; node++) {
    headStarts.begin();
    await headStarts.wait();
    clock.ms += 10;
  }
  expect(5000 / clock.ms).toBeGreaterThan(0.8);
  expect(5000 / clock.ms).toBeLessThan(0.9);
});
