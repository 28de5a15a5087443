// The CPU-bound part of sealing. It takes and returns plain data, so that it can run in a worker thread.
import { resources, type ResourceName } from '#core/processing/light';
import { unlessDamaged } from '../codec/damage.js';
import type { JoinedParts } from '../codec/parts.js';
import { packBlock } from '../samples/block.js';
import { Frame } from '../samples/frame.js';
import { mergeFrames } from '../samples/merge-frames.js';
import { rollupBuilderFor } from '../samples/rollup.js';
import type { RoundStamp } from '../samples/samples.js';
import { holdsRowsOf } from '../shards.js';

/** One hour of one shard. */
export interface ShardHour {
  resource: ResourceName;
  shard: number;
  /** Oldest first. */
  frames: { round: RoundStamp; data: Buffer }[];
}

export interface PackedShard {
  shard: number;
  block: JoinedParts | undefined;
  rollup: JoinedParts | undefined;
  /** The errors of the frames that were left out. */
  damage: Error[];
}

/** Skips damaged frames. Their data is already lost, and must not keep the rest from being sealed. */
export function packShard({ resource: name, shard, frames }: ShardHour): PackedShard {
  const resource = resources.find((each) => each.name === name);
  if (!resource) throw new Error(`There is no resource ${name}`);
  const damage: Error[] = [];
  const samples = mergeFrames(
    frames.flatMap(
      ({ round, data }) =>
        unlessDamaged(
          () => new Frame(round, data),
          (error) => damage.push(error),
        ) ?? [],
    ),
  );
  // A digest that only repeats its nodes' values needs no block. The nodes' rollups are built from it.
  const block = holdsRowsOf(resource, shard) ? packBlock(resource, samples) : undefined;
  const builder = shard < 0 ? rollupBuilderFor(resource, shard) : undefined;
  builder?.addSamples(samples);
  return { shard, block, rollup: builder?.pack(), damage };
}

/** A Buffer arrives in another thread as a plain Uint8Array. This makes it a Buffer again, without copying it. */
export function restoreBuffer(holder: { data: Uint8Array } | undefined): void {
  if (holder) holder.data = Buffer.from(holder.data.buffer, holder.data.byteOffset, holder.data.length);
}
