import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { packageRoot } from '#platform/config';
import { packShard, restoreBuffer, type PackedShard, type ShardHour } from './pack-shard.js';

const WORKER_FILE = join(packageRoot, 'dist/libs/core/storage/src/maintenance/packer-worker.js');
/** The rounds of 100 nodes for an hour. For less, starting a worker would be a large part of the work. */
const MAIN_THREAD_NODE_ROUNDS = 6000;

/**
 * Packs the shards of one maintenance pass. It starts on the main thread, so that a small installation pays nothing for
 * a worker thread. From the hour that makes the pass large, a worker does the rest.
 */
export class Packer {
  private worker: Worker | undefined;
  private nodeRounds = 0;

  /** Announces an hour before its shards, with the sum of the nodes that its rounds read. */
  expect(nodeRounds: number): void {
    this.nodeRounds += nodeRounds;
  }

  /** Calls must not overlap. */
  async pack(hours: readonly ShardHour[]): Promise<PackedShard[]> {
    if (this.nodeRounds > MAIN_THREAD_NODE_ROUNDS) return this.packInWorker(hours);
    const packed = [];
    for (const hour of hours) {
      packed.push(packShard(hour));
      await setImmediate();
    }
    return packed;
  }

  /** Ends the worker, if there is one. */
  async close(): Promise<void> {
    await this.worker?.terminate();
    this.worker = undefined;
  }

  private async packInWorker(hours: readonly ShardHour[]): Promise<PackedShard[]> {
    const worker = (this.worker ??= new Worker(WORKER_FILE, { execArgv: [] }));
    try {
      worker.postMessage(hours);
      const [packed] = (await once(worker, 'message')) as [PackedShard[]];
      for (const { block, rollup } of packed) [block, rollup].forEach(restoreBuffer);
      return packed;
    } catch (error) {
      // An error ends the worker, so the next call needs a new one.
      await this.close();
      throw error;
    }
  }
}
