import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ceilTo } from '#core/storage';
import { migrations } from '#migrations';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { eventually } from '../../support/fleet.js';
import { Breach } from './oracle.js';

/** Slow replies spread a round over several transactions. */
export const SHAPE = { slowestReplyMs: 200 };

/** Each finds a row while its work has been begun and not finished, and so after a kill that cut it short. */
const TRACES = {
  round: 'SELECT FROM round WHERE finished_at IS NULL',
  sealing: `SELECT FROM hour JOIN cpu_block USING (cluster_id, start) WHERE state = 'closed'`,
  'daily rollup': `SELECT FROM day JOIN cpu_rollup USING (cluster_id, start) WHERE seconds = 86400 AND NOT rolled_up`,
};

export function hasDraft({ dataDir }) {
  try {
    return readdirSync(join(dataDir, 'postgres')).some((name) => name.startsWith('draft-'));
  } catch {
    return false;
  }
}

/** What a kill really hit, by what it has left in the database. */
export async function phaseHit(rig) {
  const { begun } = await rig.firstRow(`SELECT to_regclass('migrations') IS NOT NULL AS begun`);
  if (!begun) return 'start';
  if ((await rig.sql('SELECT FROM migrations')).length < migrations.length) return 'migration';
  const traces = Object.entries(TRACES).map(([phase, text]) => `EXISTS (${text}) AS "${phase}"`);
  const found = await rig.firstRow(`SELECT ${traces.join(', ')}`);
  return Object.keys(found).findLast((phase) => found[phase]) ?? 'other';
}

/** Asks for the newest figures until the fault, so that some are shown from a round that it cuts short. */
function keepGlancing(rig) {
  let goOn = true;
  const glancing = (async () => {
    while (goOn) await rig.clusters[0].oracle.glance(rig.time);
  })().catch((error) => error);
  return async () => {
    goOn = false;
    const error = await glancing;
    if (error instanceof Breach) throw error;
  };
}

async function intoUpkeep(rig, chance, phase, periodMs) {
  await rig.upkeep();
  await rig.check();
  await rig.beginRound(ceilTo(rig.time, periodMs) + rig.intervalMs / 2);
  await rig.firstRow(TRACES[phase]);
  await sleep(chance.between(0, 15));
}

/** Each brings a running rig to a random moment of its phase. It may return what to do after the kill. */
export const AIMS = {
  async round(rig, chance) {
    await rig.beginRound();
    const stopGlancing = keepGlancing(rig);
    await sleep(chance.between(0, 1.2 * SHAPE.slowestReplyMs));
    return stopGlancing;
  },
  sealing: (rig, chance) => intoUpkeep(rig, chance, 'sealing', HOUR_MS),
  'daily rollup': (rig, chance) => intoUpkeep(rig, chance, 'daily rollup', DAY_MS),
};

export async function intoFirstStart(rig, chance) {
  await eventually(() => hasDraft(rig));
  await sleep(chance.between(0, 500));
}

/** Returns at a random moment among the migrations, or soon after them if few are left. */
export async function intoMigration(rig, server, chance) {
  await server.logs('Started the private PostgreSQL');
  const { applied } = await rig.firstRow('SELECT count(*)::integer AS applied FROM migrations');
  const wanted = Math.min(applied + chance.below(4), migrations.length);
  await rig.firstRow('SELECT FROM migrations HAVING count(*) >= $1', [wanted]);
  await sleep(chance.between(0, 5));
}

export const REQUIRED_PHASES = ['round', 'sealing'];
const MAX_EXTRA_KILLS = 4;

/** Yields `aims`, and then each required phase that `hits` lacks, because a kill can come just after its phase. */
export function* untilHit(aims, hits) {
  yield* aims;
  for (let extra = 0; extra < MAX_EXTRA_KILLS; extra++) {
    const missed = REQUIRED_PHASES.find((phase) => !hits.includes(phase));
    if (!missed) return;
    yield missed;
  }
}

/** `count` aims in a random order, in about these shares. */
export function plan(chance, count, shares) {
  const cycle = Object.entries(shares).flatMap(([aim, share]) =>
    Array.from({ length: share }, (_, index) => ({ aim, place: index / share })),
  );
  cycle.sort((a, b) => a.place - b.place);
  return chance.shuffle(Array.from({ length: count }, (_, index) => cycle[index % cycle.length].aim));
}
