// A node class is the nodes of one cluster that have the same size, and the same labels apart from the per-node ones.
// Its id is derived from both, so a node that is relabelled moves to another class and leaves its past where it was.
import { GIB } from '#platform/common';
import { fieldValue, knownOr, type Resource, type Values } from './fields.js';
import { hashOf } from './hash.js';
import { cpu, gpu, memory } from './resources/index.js';
import type { Labels } from './sample.js';

/** What one node has allocatable. All are 0 for a virtual node. */
export interface NodeSize {
  cores: number;
  /** Rounded to three significant digits, because nodes of one instance type differ by a few MiB. */
  gib: number;
  gpus: number;
}

export interface NodeClass {
  /** It is stored in the keys of usage shares, so its format must not change. */
  id: string;
  labels: Labels;
  size: NodeSize;
}

/** The labels that clouds, distributions and CSI drivers set to identify one node, or a step in its startup. */
const PER_NODE_LABEL = new RegExp(
  `^(?:${[
    /(?:.*[/.])?(?:host-?name|node-?name|(?:node|instance|host|machine)[-.]?id|(?:in|ex)ternal[-_](?:ip|addr))/,
    /(?:topology\..*|k8s\.scaleway\.com)\/node/,
    /nvidia\.com\/gfd\.timestamp/,
    /karpenter\.sh\/(?:initialized|registered)/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
  'i',
);

/** Whether node classes never have this label. */
export const isPerNodeLabel = (key: string): boolean => PER_NODE_LABEL.test(key);

/** With no more values than this, even a label that differs on every node makes few enough classes. */
const MAX_PER_NODE_VALUES = 50;

/** Autoscalers can give nearly every node its own pool or instance type, and reports and prices depend on those. */
const POOL_OR_TYPE_LABEL = /pool|group|provisioner|\/instance-/i;

/**
 * Returns the other labels that identify nodes: those with many values, and fewer than two nodes for each.
 * `poolLabels` is the setting of that name.
 */
export function otherPerNodeLabels(
  sets: readonly { labels: Labels; nodeCount: number }[],
  poolLabels: readonly string[],
): Set<string> {
  if (sets.length <= MAX_PER_NODE_VALUES) return new Set();
  const byKey = new Map<string, { values: Set<string>; nodeCount: number }>();
  for (const { labels, nodeCount } of sets) {
    for (const [key, value] of Object.entries(labels)) {
      let seen = byKey.get(key);
      if (!seen) byKey.set(key, (seen = { values: new Set(), nodeCount: 0 }));
      seen.values.add(value);
      seen.nodeCount += nodeCount;
    }
  }
  return new Set(
    [...byKey]
      .filter(([, { values, nodeCount }]) => values.size > Math.max(MAX_PER_NODE_VALUES, nodeCount / 2))
      .map(([key]) => key)
      .filter((key) => !POOL_OR_TYPE_LABEL.test(key) && !poolLabels.includes(key)),
  );
}

/** The labels of a node class, with their hash. */
export interface ClassLabels {
  labels: Labels;
  hash: string;
}

export function withoutLabels(all: Labels, isDropped: (key: string) => boolean): ClassLabels {
  const kept = Object.entries(all).filter(([key]) => !isDropped(key));
  const labels = Object.fromEntries(kept.sort(([a], [b]) => (a < b ? -1 : 1)));
  return { labels, hash: hashOf(labels, 12) };
}

const knownLabels = new WeakMap<Labels, ClassLabels>();

/** Drops a node's per-node labels. The result is cached for as long as the node has the same labels object. */
export function classLabelsOf(nodeLabels: Labels): ClassLabels {
  let known = knownLabels.get(nodeLabels);
  if (!known) knownLabels.set(nodeLabels, (known = withoutLabels(nodeLabels, isPerNodeLabel)));
  return known;
}

const { allocatableCores } = cpu.indexes('allocatableCores');
const { allocatableBytes } = memory.indexes('allocatableBytes');
const { allocatableGpus } = gpu.indexes('allocatableGpus');

export const roundGib = (gib: number): number => Number(gib.toPrecision(3));

/** Sets the part of a size that a node's row for this resource has. */
export function measureNode(size: NodeSize, resource: Resource, values: Values): void {
  const amount = (index: number): number => knownOr(fieldValue(values, index), 0);
  if (resource === cpu) size.cores = Number(amount(allocatableCores).toFixed(3));
  if (resource === memory) size.gib = roundGib(amount(allocatableBytes) / GIB);
  if (resource === gpu) size.gpus = Number(amount(allocatableGpus).toFixed(6));
}

export const nodeClassId = (hash: string, { cores, gib, gpus }: NodeSize): string =>
  `${hash}:${cores}:${gib}:${gpus}`;

export function sizeInClassId(id: string): NodeSize {
  const [, cores = 0, gib = 0, gpus = 0] = id.split(':').map(Number);
  return { cores, gib, gpus };
}
