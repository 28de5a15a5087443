import { intersectionBy } from 'es-toolkit';
import type { SimulatedCluster } from '#simulator';
import { pick } from '../harness/statistics.js';
import { MINUTE, type Span } from '../harness/time.js';

export const LEVELS = ['cluster', 'node', 'pod', 'container'] as const;
export type Level = (typeof LEVELS)[number];

const MAX_NODES = 200;

/** The names of a container and of its pod, namespace, node and cluster. */
export type ContainerPath = Record<Level | 'namespace', string>;

/** For a large cluster, this is a random sample of the nodes. */
const someNodes = ({ nodeNames }: SimulatedCluster): string[] =>
  nodeNames.length > MAX_NODES ? Array.from({ length: MAX_NODES }, () => pick(nodeNames)) : nodeNames;

/** Returns the containers that are running at a time. */
export function containerPathsIn(
  cluster: SimulatedCluster,
  time: number,
  nodes = someNodes(cluster),
): ContainerPath[] {
  return nodes.flatMap((node) =>
    (cluster.summary(node, time)?.pods ?? []).flatMap(({ podRef, containers }) =>
      containers.map((container) => ({
        cluster: cluster.name,
        node,
        namespace: podRef.namespace,
        pod: podRef.name,
        container: container.name,
      })),
    ),
  );
}

/** Returns the containers that run from the round before a span to its last round, so that every round has a rate. */
export function containerPathsThroughout(cluster: SimulatedCluster, { start, end }: Span): ContainerPath[] {
  const nodes = someNodes(cluster);
  const pathsAt = (time: number) => containerPathsIn(cluster, time, nodes);
  return intersectionBy(pathsAt(start - MINUTE), pathsAt(end - MINUTE), (path) => JSON.stringify(path));
}
