import type { Cluster } from '#core/clusters';
import { Component, type ClusterHistory } from '#core/query';
import { ApiError, batched, seesNamespace } from '#platform/api';
import { isFinished, kinds, podResources, type KindName, type PodResources } from '#platform/kubernetes';
import type { ObjectOf } from '../objects/trimmers.js';
import type { WatchedPods } from '../watching/watched-pods.js';
import type { ClusterReader } from './cluster-reader.js';
import { refuseRequest, type LiveLimits } from './limits.js';
import { ListPlanner } from './list-planner.js';
import { narrowSearch, Scan, type ObjectSearch } from './scan.js';
import { canMatch, fieldsEqual } from './selection.js';

/** For up to this many nodes, a request for each node's pods is cheaper than starting a watch. */
const MAX_NODES_READ_SINGLY = 50;

/** One cluster's objects as one operation sees them. */
export class LiveCluster {
  private readonly planner: ListPlanner;
  /** Returns the resources of a node's unfinished pods. */
  readonly podResourcesOn = batched((nodes: readonly string[]) => this.podResourcesOnEach(nodes));
  private objectsInReply = 0;
  private expectedObjects = 0;

  constructor(
    private readonly reader: ClusterReader,
    private readonly history: ClusterHistory,
    readonly watchedPods: WatchedPods,
  ) {
    this.planner = new ListPlanner(reader);
  }

  get cluster(): Cluster {
    return this.reader.cluster;
  }

  get limits(): LiveLimits {
    return this.reader.limits;
  }

  version(): Promise<string | null> {
    return this.reader.version();
  }

  /** Scans a search with a list request of its own. */
  scan<Kind extends KindName>(search: ObjectSearch<Kind>): Scan<Kind> {
    return new Scan(this.reader, this.restrictToCaller(search));
  }

  /** Scans a search that many objects make at once, so that they can share a list request. */
  async sharedScan<Kind extends KindName>(wanted: ObjectSearch<Kind>): Promise<Scan<Kind>> {
    const search = this.restrictToCaller(wanted);
    return new Scan(this.reader, search, canMatch(search) ? await this.planner.listFor(search) : search);
  }

  async named<Kind extends KindName>(
    kind: Kind,
    namespace: string | undefined,
    name: string,
  ): Promise<ObjectOf[Kind] | null> {
    const scan = await this.sharedScan({ kind, namespace, fields: fieldsEqual({ 'metadata.name': name }) });
    return (await scan.find(1))[0] ?? null;
  }

  async component(key: string): Promise<Component | null> {
    const stored = await this.history.componentByKey(key);
    return stored ? new Component(this.history, stored) : null;
  }

  /**
   * Restricts a search to what the caller may see. A search that can find nothing gets an empty namespace, and so is
   * never sent.
   */
  restrictToCaller<Kind extends KindName>(search: ObjectSearch<Kind>): ObjectSearch<Kind> {
    const namespaces = this.cluster.visibleNamespaces;
    if (namespaces === null) return search;
    const sees = (name: string | undefined): boolean => seesNamespace({ namespaces }, name);
    if (search.kind === 'Namespace')
      return narrowSearch(search, { byMetadata: ({ metadata }) => sees(metadata?.name) });
    if (!kinds[search.kind].namespaced) return { ...search, namespace: '' };
    const namespace = search.namespace ?? (namespaces.length === 1 ? namespaces[0] : undefined);
    if (namespace !== undefined) return { ...search, namespace: sees(namespace) ? namespace : '' };
    return narrowSearch(search, { byMetadata: ({ metadata }) => sees(metadata?.namespace) });
  }

  /** Counts items toward the reply's limit on objects and returns them. Throws if the limit is exceeded. */
  countTowardLimit<Item>(items: Item[]): Item[] {
    this.objectsInReply += items.length;
    if (this.objectsInReply <= this.limits.objectsInReply) return items;
    throw new ApiError('LIMIT_EXCEEDED', this.limitMessage);
  }

  /**
   * Counts a list whose length is known before it is read. Stops the request if such lists alone exceed the reply's
   * limit.
   */
  expectObjects(count: number, field: string): void {
    this.expectedObjects += count;
    if (this.expectedObjects > this.limits.objectsInReply)
      refuseRequest(`${this.limitMessage} This one would pass the limit at ${field}.`);
  }

  private async podResourcesOnEach(
    nodes: readonly string[],
  ): Promise<(PodResources[] | Promise<PodResources[]>)[]> {
    const { watchedPods } = this;
    // Only a key that sees every namespace sees nodes, so the index needs no restricting.
    const index =
      new Set(nodes).size > MAX_NODES_READ_SINGLY
        ? await watchedPods.indexInsteadOf({ kind: 'Pod' })
        : watchedPods.index();
    if (index) return nodes.map((node) => index.unfinishedOn(node));
    return nodes.map(async (node) => {
      const fields = fieldsEqual({ 'spec.nodeName': node });
      const scan = await this.sharedScan({ kind: 'Pod', fields, byContent: (pod) => !isFinished(pod) });
      return (await scan.find()).map(podResources);
    });
  }

  private get limitMessage(): string {
    const limit = this.limits.objectsInReply.toLocaleString('en');
    return `A reply may list at most ${limit} live objects of one cluster. Lower first, or nest fewer lists.`;
  }
}
