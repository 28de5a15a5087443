import { resources } from '#core/processing';
import { tempFolder } from '../harness/folders.js';
import { HOUR, MINUTE } from '../harness/time.js';
import type { Database } from '../systems/database.js';
import { startKubetide } from '../systems/kubetide.js';
import { loadPast, SEALED_UNTIL } from './past.js';

/** Loading takes about a second for each node, so the other nodes are copies of these. */
const LOADED_NODES = 50;
/** This is above any loaded shard. Adding a multiple of 16 keeps the kind of a negative shard. */
const SHARDS_PER_COPY = 1600;
const THE_HOUR = `tstzrange(to_timestamp(${SEALED_UNTIL / 1000}), to_timestamp(${(SEALED_UNTIL + HOUR) / 1000})) @> start`;

/** An hour of one-minute rounds of a paused cluster, which is not sealed until it is released. */
interface UnsealedHour {
  dataDir: string;
  nodes: number;
  /** The time at which the loaded rounds end, in ms since the epoch. */
  loadedUntil: number;
}

/** Loads the frames of a full hour, for about this many nodes. */
export async function loadUnsealedHour(nodes: number, messy = false): Promise<UnsealedHour> {
  const dataDir = tempFolder();
  const loaded = Math.min(nodes, LOADED_NODES);
  const copies = Math.round(nodes / loaded);
  // An hour is due two minutes after its end, so loading stops just before that.
  const loadedUntil = SEALED_UNTIL + HOUR + 2 * MINUTE;
  await loadPast('an hour to seal', {
    dataDir,
    clusters: [{ name: 'past', seed: 2, nodes: loaded, eventful: true, messy }],
    spans: [{ start: SEALED_UNTIL, end: loadedUntil - 1, intervalMs: MINUTE }],
    maintenanceAt: loadedUntil - 1,
  });
  const { child, database } = await startKubetide({
    dataDir,
    clockStartsAt: loadedUntil,
    profile: undefined,
  });
  await database.rows(`UPDATE hour SET has_frames = false WHERE ${THE_HOUR}`);
  for (const { name } of resources) {
    await database.rows(
      `INSERT INTO ${name}_frame (cluster_id, shard, start, seconds, collected_at, data)
       SELECT cluster_id, shard + sign(shard) * copy * ${SHARDS_PER_COPY}, start, seconds, collected_at, data
       FROM (SELECT * FROM ${name}_frame WHERE ${THE_HOUR}) AS frame, generate_series(1, ${copies - 1}) AS copy
       ORDER BY start`,
    );
  }
  await database.rows('VACUUM ANALYZE');
  await child.stop();
  return { dataDir, nodes: loaded * copies, loadedUntil };
}

/** Lets the next maintenance pass seal the hour. */
export async function releaseHour(database: Database): Promise<void> {
  await database.rows(`UPDATE hour SET has_frames = true WHERE ${THE_HOUR}`);
}
