// A small run of the benchmark's `diagnosis` scenario, which has the real targets.
import { expect, test } from '@jest/globals';
import { Maintenance } from '#core/storage';
import { SimulatedCluster } from '#simulator';
import { findingsFor, namesTrueCause } from '../bench/diagnosis/trials.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { simulatedPast } from '../support/simulated-past.js';

const startFleet = useFleets();

test('the causes of seeded faults rank first in sealed and recent history, and calm ranges are quiet', async () => {
  const fleet = await startFleet();
  const [from, to] = [T0 + 60 * MINUTE, T0 + 210 * MINUTE];
  const options = { name: 'faults', seed: 1, nodes: 6, podsPerNode: 10, faults: { from, to } };
  const { id } = await simulatedPast(fleet, options, { start: T0, end: to, intervalMs: MINUTE });
  await fleet.app.nest.get(Maintenance).run(to);
  const { faults, calmRanges } = new SimulatedCluster(options);
  const ask = (query, variables) => fleet.app.query(query, variables);

  const [missed, falseAlarms] = [[], []];
  for (const fault of faults) {
    const [first] = await findingsFor(ask, id, fault);
    if (!first || !namesTrueCause(first, fault)) missed.push({ fault, first });
  }
  for (const calm of calmRanges) falseAlarms.push(...(await findingsFor(ask, id, calm)).slice(0, 1));

  expect(Math.min(faults.length, calmRanges.length)).toBeGreaterThanOrEqual(10);
  expect(missed.slice(Math.floor(0.15 * faults.length))).toEqual([]);
  expect(falseAlarms.slice(Math.ceil(0.05 * calmRanges.length))).toEqual([]);
}, 120_000);
