import type { NodeSize } from '#core/processing';
import { GIB_PER_CORE } from '#platform/common';
import type { Rates } from './amounts.js';

/** Without a price for GPUs, one weighs as much as this many cores when a node's price is split. */
const CORES_PER_GPU = 40;
const DEFAULT_WEIGHTS = { core: 1, gib: 1 / GIB_PER_CORE, gpu: CORES_PER_GPU };

type NodeRates = Pick<Rates, 'coreHour' | 'gibHour' | 'gpuHour'>;

/**
 * Splits the price of a node-hour among the node's resources, so that all that is allocatable costs exactly `nodeHour`.
 * The node must have cores.
 */
export function splitNodePrice(nodeHour: number, size: NodeSize, given: NodeRates): NodeRates {
  const core = given.coreHour ?? 0;
  const gib = given.gibHour ?? 0;
  // Weights that make the CPU and memory free would leave a node without GPUs nothing to charge for.
  if (core * size.cores + gib * size.gib > 0)
    return inProportion(nodeHour, size, { core, gib, gpu: given.gpuHour ?? core * CORES_PER_GPU });
  if (given.gpuHour === null || size.gpus === 0) return inProportion(nodeHour, size, DEFAULT_WEIGHTS);

  // A price for GPUs alone is no proportion, so they cost that price and the CPU and memory cost the rest.
  const ofGpus = Math.min(nodeHour, given.gpuHour * size.gpus);
  const rest = inProportion(nodeHour - ofGpus, { ...size, gpus: 0 }, DEFAULT_WEIGHTS);
  return { ...rest, gpuHour: ofGpus / size.gpus };
}

function inProportion(cost: number, size: NodeSize, { core, gib, gpu }: typeof DEFAULT_WEIGHTS): NodeRates {
  const scale = cost / (core * size.cores + gib * size.gib + gpu * size.gpus);
  return { coreHour: core * scale, gibHour: gib * scale, gpuHour: size.gpus > 0 ? gpu * scale : null };
}
