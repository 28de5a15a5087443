import type { SimulatedCluster } from '#simulator';
import { pick } from '../harness/statistics.js';

export const LEVELS = ['cluster', 'node', 'pod', 'container'] as const;
export type Level = (typeof LEVELS)[number];

const MOST_NODES = 200;

/** A container, and so also its pod, node and cluster. */
export type Place = Record<Level | 'namespace', string>;

/** The containers that are running at a time; of a big cluster, those of some of its nodes. */
export function placesIn(cluster: SimulatedCluster, time: number): Place[] {
  const { name, nodeNames } = cluster;
  const nodes =
    nodeNames.length > MOST_NODES ? Array.from({ length: MOST_NODES }, () => pick(nodeNames)) : nodeNames;
  return nodes.flatMap((node) =>
    (cluster.summary(node, time)?.pods ?? []).flatMap(({ podRef, containers }) =>
      containers.map((container) => ({
        cluster: name,
        node,
        namespace: podRef.namespace,
        pod: podRef.name,
        container: container.name,
      })),
    ),
  );
}
