// Measures what scraping costs each system. One that falls behind has done less work, so it fails the run.
import { setTimeout as sleep } from 'node:timers/promises';
import { costOfRounds, type Cost } from '../harness/cost.js';
import { SECOND } from '../harness/time.js';
import type { Kubetide } from './kubetide.js';
import type { Peer } from './peer.js';

export interface OurCost extends Cost {
  /** The size of all the tables. */
  diskBytes: number;
  roundsStored: number;
}

export async function measureKubetide(
  server: Kubetide,
  nodes: number,
  rounds: number,
  intervalMs: number,
): Promise<OurCost> {
  const start = server.now();
  const cost = await costOfRounds(server.child.pid, rounds, intervalMs);
  const end = server.now();
  const stored = await server.child.waitFor('to finish its round', 2 * intervalMs, async () => {
    const all = await server.database.rounds();
    return all.every(({ finishedAt }) => finishedAt !== null) && all;
  });
  const { frames, sealed } = await server.database.bytes();
  const measured = stored.filter(({ slot }) => slot > start - intervalMs && slot <= end - intervalMs);
  if (measured.filter(({ nodesCollected }) => nodesCollected === nodes).length < rounds) {
    throw new Error('kubetide fell behind. Use a longer --interval.');
  }
  return { ...cost, diskBytes: frames + sealed, roundsStored: stored.length };
}

/** Throws unless every node has a rate from cAdvisor, which takes two reads. */
export async function requireCadvisorRates(
  { api, child }: Kubetide,
  nodes: number,
  withinMs: number,
): Promise<void> {
  interface Page {
    totalCount: number;
    items: { network: { receivePacketsPerSecond: { latest: number | null } } }[];
  }
  await child.waitFor("to read every node's cAdvisor twice", withinMs, async () => {
    const { body } = await api.ask<{ metrics: Page }>(
      '{ metrics(level: NODE, first: 1000) { totalCount items { network { receivePacketsPerSecond { latest } } } } }',
    );
    const { totalCount, items } = body.metrics;
    return (
      totalCount === nodes && items.every(({ network }) => network.receivePacketsPerSecond.latest !== null)
    );
  });
}

/** `scrapes` is how many each job must make in that many rounds. */
export async function measurePeer(
  peer: Peer,
  scrapes: Record<string, number>,
  rounds: number,
  intervalMs: number,
): Promise<Cost> {
  const cost = await costOfRounds(peer.child.pid, rounds, intervalMs);
  // Query half a round back, because the newest scrapes are not yet visible.
  const time = (Date.now() - intervalMs / 2) / SECOND;
  await sleep(5 * SECOND);
  for (const [job, expected] of Object.entries(scrapes)) {
    const query = `sum(sum_over_time(up{job="${job}"}[${(rounds * intervalMs) / SECOND}s]))`;
    const made = Number((await peer.ask({ query, time })).body[0]?.value?.[1] ?? 0);
    if (made < 0.98 * expected)
      throw new Error(`${peer.name} made ${made} of ${expected} scrapes of ${job}. Use a longer --interval.`);
  }
  return cost;
}
