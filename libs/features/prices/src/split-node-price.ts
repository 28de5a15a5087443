import type { NodeSize } from '#core/processing';
import { GIB_PER_CORE } from '#platform/common';
import type { Rates } from './amounts.js';

/** Without a price for GPUs, one weighs as much as this many cores when a node's price is split. */
const CORES_PER_GPU = 40;

type NodeRates = Pick<Rates, 'coreHour' | 'gibHour' | 'gpuHour'>;

/**
 * Splits the price of a node-hour among the node's resources, in proportion to what they would cost at `weights`.
 * All that is allocatable then costs exactly `nodeHour`. The node must have cores.
 */
export function splitNodePrice(nodeHour: number, size: NodeSize, weights: NodeRates): NodeRates {
  // Weights that make the CPU and memory free would leave a node without GPUs nothing to charge for.
  const isWeighted = (weights.coreHour ?? 0) * size.cores + (weights.gibHour ?? 0) * size.gib > 0;
  const core = isWeighted ? (weights.coreHour ?? 0) : 1;
  const gib = isWeighted ? (weights.gibHour ?? 0) : 1 / GIB_PER_CORE;
  const gpu = (isWeighted ? weights.gpuHour : null) ?? core * CORES_PER_GPU;
  const scale = nodeHour / (core * size.cores + gib * size.gib + gpu * size.gpus);
  return { coreHour: core * scale, gibHour: gib * scale, gpuHour: size.gpus > 0 ? gpu * scale : null };
}
