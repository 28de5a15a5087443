import type { Cluster } from '#core/clusters';
import { trimPod, type PodEntry } from '#core/inventory';
import { clusterError, type PodWatches } from '#core/live';
import { ApiError } from '#platform/api';
import {
  acceptMetadata,
  APPLY_RBAC_MANIFEST,
  kinds,
  KubeError,
  listEach,
  objectKey,
  placementKinds,
  type Kind,
  type KubeClient,
  type KubernetesObject,
} from '#platform/kubernetes';
import {
  attachLimitsOf,
  budgetFacts,
  nodeFacts,
  volumeFacts,
  volumeNameOf,
  type SchedulingFacts,
} from './scheduling-facts.js';

const PAGE_TIMEOUT_MS = 20_000;
/** A replica keeps few watches for clusters that it does not collect, so a smaller cluster's pods are listed. */
const NODES_WORTH_WATCHING = 50;

type Trim<Item> = (object: KubernetesObject) => Item;

/** Reads what a placement needs. The pods come from a watch if there is one, and the other kinds are listed. */
export async function readFacts(
  cluster: Cluster,
  client: KubeClient,
  watches: PodWatches,
): Promise<SchedulingFacts> {
  async function list<Item>(kind: Kind, trim: Trim<Item>): Promise<Map<string, Item>> {
    const items = new Map<string, Item>();
    const accept = kind === kinds.Namespace ? acceptMetadata('PartialObjectMetadataList') : undefined;
    await listEach(client, kind.path, { accept, timeoutMs: PAGE_TIMEOUT_MS }, (object) => {
      items.set(objectKey(object) ?? '', trim(object));
    });
    return items;
  }

  const required = async <Item>(kind: Kind, trim: Trim<Item>): Promise<Item[]> => {
    try {
      return [...(await list(kind, trim)).values()];
    } catch (error) {
      if (error instanceof KubeError && error.kind === 'forbidden') {
        const message = `kubetide may not list ${kind.resource} in cluster ${cluster.name}.`;
        throw new ApiError('CLUSTER_FORBIDDEN', `${message} ${APPLY_RBAC_MANIFEST}`);
      }
      throw clusterError(error, cluster, kind.resource);
    }
  };

  const optional = <Item>(kind: Kind, trim: Trim<Item>): Promise<Map<string, Item> | null> =>
    list(kind, trim).catch((error: unknown) => {
      if (error instanceof KubeError && ['forbidden', 'not-found'].includes(error.kind)) return null;
      throw clusterError(error, cluster, kind.resource);
    });

  async function podsFor(nodeCount: number): Promise<readonly PodEntry[]> {
    if (nodeCount > NODES_WORTH_WATCHING) await watches.start(cluster);
    return watches.indexOf(cluster)?.pods ?? required(kinds.Pod, trimPod);
  }

  // Any pod may have a budget, so without them it is unknown whether a node can be drained.
  const budgets = await required(placementKinds.PodDisruptionBudget, budgetFacts);
  const listedNodes = required(kinds.Node, nodeFacts);
  const [nodes, pods, namespaceLabels, volumeNames, volumes, attachLimits] = await Promise.all([
    listedNodes,
    listedNodes.then(({ length }) => podsFor(length)),
    optional(kinds.Namespace, ({ metadata }) => metadata?.labels ?? {}),
    optional(kinds.PersistentVolumeClaim, volumeNameOf),
    optional(placementKinds.PersistentVolume, volumeFacts),
    optional(placementKinds.CSINode, attachLimitsOf),
  ]);
  return { nodes, pods, namespaceLabels, volumeNames, volumes, attachLimits, budgets };
}
