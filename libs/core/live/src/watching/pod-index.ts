import type { PodEntry } from '#core/inventory';
import { groupBy, TimeSlice } from '#platform/common';
import type { KubernetesObject } from '#platform/kubernetes';
import type { ObjectSearch } from '../reading/scan.js';
import { canMatch, matchesSelection } from '../reading/selection.js';

export function nameAt(path: string): { namespace: string; name: string } {
  const slash = path.indexOf('/');
  return { namespace: path.slice(0, slash), name: path.slice(slash + 1) };
}

/** Rebuilds the parts of a pod that selections and tests of metadata read. */
function outlineOf({ path, labels, owner, node, phase }: PodEntry): KubernetesObject {
  const ownerReferences = owner
    ? [{ ...owner, apiVersion: owner.group === null ? '' : `${owner.group}/v1`, uid: '' }]
    : [];
  const { namespace, name } = nameAt(path);
  const outline = {
    metadata: { namespace, name, labels, ownerReferences },
    spec: { nodeName: node },
    status: { phase },
  };
  return outline;
}

/** Returns the paths of the pods that match a search, apart from its test of their content. */
async function pathsAmong(pods: readonly PodEntry[], search: ObjectSearch<'Pod'>): Promise<string[]> {
  if (!canMatch(search)) return [];
  const { namespace, labels = [], fields = [], byMetadata } = search;
  const prefix = namespace === undefined ? '' : `${namespace}/`;
  const inNamespace = pods.filter(({ path }) => path.startsWith(prefix));
  if (labels.length + fields.length === 0 && !byMetadata) return inNamespace.map(({ path }) => path);

  const slice = new TimeSlice();
  const paths: string[] = [];
  for (const pod of inNamespace) {
    const outline = outlineOf(pod);
    if (matchesSelection(search, outline) && (byMetadata?.(outline) ?? true)) paths.push(pod.path);
    if (slice.isUsedUp()) await slice.yield();
  }
  return paths;
}

/** A cluster's watched pods at one moment. */
export class PodIndex {
  readonly pods: readonly PodEntry[];
  private notReady: PodEntry[] | undefined;
  private unfinishedByNode: Map<string | null, PodEntry[]> | undefined;

  constructor(pods: ReadonlyMap<string, PodEntry>) {
    this.pods = [...pods.values()];
  }

  get size(): number {
    return this.pods.length;
  }

  paths(search: ObjectSearch<'Pod'>): Promise<string[]> {
    return pathsAmong(this.pods, search);
  }

  notReadyPaths(search: ObjectSearch<'Pod'>): Promise<string[]> {
    return pathsAmong((this.notReady ??= this.pods.filter(({ ready }) => !ready)), search);
  }

  unfinishedOn(node: string): PodEntry[] {
    this.unfinishedByNode ??= groupBy(
      this.pods.filter(({ finished }) => !finished),
      (pod) => pod.node,
    );
    return this.unfinishedByNode.get(node) ?? [];
  }
}
