import { memoize, once, pick } from 'es-toolkit';
import {
  componentKeys,
  isOneOff,
  Level,
  nodeClassIdOf,
  ShareKind,
  USAGE_SHARE,
  type Labels,
  type StoredLevel,
} from '#core/processing';
import type { ClusterHistory } from '#core/query';
import {
  findNodeClasses,
  type Catalog,
  type ComponentConditions,
  type ComponentLocation,
  type HistoryCache,
  type HistoryVersion,
  type LabelHistory,
  type LabelledComponent,
  type Span,
  type Summand,
} from '#core/storage';
import { currentWork } from '#platform/api';
import { groupBy, TimeSlice } from '#platform/common';
import { divideNamespaces, type GroupedPods } from './divide-namespaces.js';
import type { Grouping, Related } from './grouping.js';
import { remainderTerm, type Summands } from './members.js';
import { podLabelsOf } from './pod-labels.js';

export interface MemberServices {
  catalog: Catalog;
  labels: LabelHistory;
  cache: HistoryCache;
}

type Conditions = Omit<ComponentConditions, 'cluster' | 'during' | 'level'>;

/** The heap that a component takes while it is loaded, and that its summand takes afterwards. */
const BYTES = { component: 700, summand: 130 };

const workloadKeyOf = ({
  namespace,
  workloadKind,
  workload,
}: Pick<LabelledComponent, 'namespace' | 'workloadKind' | 'workload'>): string =>
  componentKeys.workload(namespace ?? '', workloadKind ?? '', workload ?? '');

const isOfPods = ({ name }: { name: string }): boolean =>
  name === ShareKind.PODS || name === ShareKind.VIRTUAL_PODS;

/** Loads one cluster's components from the catalog, with the groups that they were in. It serves one request. */
export class MemberLoader {
  /** The filter's conditions on workloads. Null if it has none. */
  private readonly workloadConditions: Conditions | null;
  private readonly inNamespaces: Conditions;
  private readonly ofShares: Conditions;

  /** The workloads that the filter selects, or null if it selects any. */
  readonly namedWorkloads = once(async (): Promise<ReadonlyMap<string, LabelledComponent> | null> => {
    const conditions = this.workloadConditions;
    return conditions && this.byKey(Level.WORKLOAD, conditions, this.grouping.labelKeys);
  });

  readonly nodeClasses = once(async (): Promise<ReadonlyMap<string | null, Labels>> => {
    const classes = await findNodeClasses(this.services.catalog, this.history.cluster.id, this.during);
    return new Map(classes.map(({ id, labels }) => [id, labels]));
  });

  private readonly namespaces = once(() =>
    this.byKey(Level.NAMESPACE, this.inNamespaces, this.grouping.labelKeys),
  );

  private readonly workloads = once(
    async () =>
      (await this.namedWorkloads()) ?? this.byKey(Level.WORKLOAD, this.inNamespaces, this.grouping.labelKeys),
  );

  /** The namespaces' and workloads' totals that belong to one group, and the namespaces that need more than totals. */
  private readonly undividedTotals = once(async () => {
    const { grouping, inNamespaces } = this;
    const { labels } = this.services;
    const scope = { cluster: this.history.cluster, during: this.during };
    const [shares, named, namespacesByKey, workloadsByKey] = await Promise.all([
      labels.distinctShares({ ...this.ofShares, ...scope }, grouping.labelKeys),
      this.namedWorkloads(),
      labels.locateByKey({ ...inNamespaces, ...scope, level: Level.NAMESPACE }),
      labels.locateByKey({ ...this.ofShares, ...scope, level: Level.WORKLOAD }),
    ]);
    await currentWork()?.reply.charge((shares.length + workloadsByKey.size) * BYTES.component);
    const pods: GroupedPods[] = [];
    await new TimeSlice().forEach(shares, (share) => {
      if (!isOfPods(share) || named?.has(workloadKeyOf(share)) === false) return;
      const { namespace, workloadKind, workload, labels } = share;
      const member = { level: USAGE_SHARE, namespace, workloadKind, workload, run: null } as const;
      pods.push({
        namespace: namespace ?? '',
        workloadKey: workload && workloadKeyOf(share),
        group: grouping.groupAt(member, { own: { labels, pastLabels: [] } }, 0),
      });
    });
    const { namespaces, workloads, others } = divideNamespaces(pods, !named);
    const summands: Summand[] = [];
    const add = (total: ComponentLocation | undefined, group: string | null): void => {
      if (!total || !group) return;
      const { id, level, shard } = total;
      summands.push({ id, level, shard, groups: [{ start: 0, group }] });
    };
    for (const [name, group] of namespaces) add(namespacesByKey.get(componentKeys.namespace(name)), group);
    for (const { workloadKey, group } of workloads) add(workloadsByKey.get(workloadKey ?? ''), group);
    return { summands, others };
  });

  /** With `onlyIn`, it loads only from these of the namespaces that the filter selects. */
  constructor(
    private readonly history: ClusterHistory,
    private readonly grouping: Grouping,
    private readonly during: Span,
    private readonly services: MemberServices,
    onlyIn?: readonly string[],
  ) {
    const { level, selector, namespace, namespaces, ...others } = grouping.match;
    const conditions = level === Level.WORKLOAD ? others : pick(others, ['workload', 'workloadKind']);
    const hasAny = Object.values<unknown>(conditions).some((value) => value !== undefined);
    this.inNamespaces = { namespace, namespaces: onlyIn ?? namespaces };
    this.ofShares = { ...this.inNamespaces, workload: others.workload ?? others.name };
    this.workloadConditions = hasAny ? { ...conditions, ...this.inNamespaces } : null;
  }

  /** Returns the nodes by key. An API key that is limited to namespaces needs them too, for the pools of its pods. */
  async nodes(keys: readonly string[] | undefined, during = this.during) {
    const cluster = { id: this.history.cluster.id, visibleNamespaces: null };
    const found = await this.services.labels.find({ cluster, level: Level.NODE, during }, keys);
    return new Map(found.map((node) => [node.key, node]));
  }

  /** Loads the components that the filter selects at the query's level, or the pods of those workloads. */
  async components(): Promise<Summands> {
    const { match, labelKeys, nodeLabelKeys, needsNodes } = this.grouping;
    const { level, selector, ...conditions } = { ...match, ...this.inNamespaces };
    const nodeKeys = this.grouping.has('pool') ? undefined : nodeLabelKeys;
    if (level === Level.NODE) {
      const nodes = await this.find(level, conditions, nodeKeys && [...nodeKeys, ...labelKeys]);
      return { summands: await this.summandsOf(nodes, (node) => ({ node })) };
    }
    const [ofWorkloads, inherits] = [level === Level.WORKLOAD, labelKeys.length > 0];
    const [found, named, workloads, namespaces, nodes] = await Promise.all([
      ofWorkloads ? this.find(Level.POD, this.ofShares, labelKeys) : this.find(level, conditions, labelKeys),
      ofWorkloads ? this.namedWorkloads() : null,
      inherits && level !== Level.NAMESPACE && level !== Level.CLAIM ? this.workloads() : null,
      inherits ? this.namespaces() : null,
      needsNodes ? this.nodes(nodeKeys) : null,
    ]);
    const selected = named ? found.filter((pod) => named.has(workloadKeyOf(pod))) : found;
    return {
      summands: await this.summandsOf(selected, (own) => ({
        own,
        workload: workloads?.get(workloadKeyOf(own)),
        namespace: namespaces?.get(componentKeys.namespace(own.namespace ?? '')),
        node: nodes?.get(componentKeys.node(own.node ?? '')),
      })),
    };
  }

  /** Loads the totals that belong to one group. `loadOthers` gets a loader for the namespaces that have no such totals. */
  async totalsOr(loadOthers: (loader: MemberLoader) => Promise<Summands>): Promise<Summands> {
    const { summands, others } = await this.undividedTotals();
    if (others.length === 0) return { summands };
    const { history, grouping, during, services } = this;
    const rest = await loadOthers(new MemberLoader(history, grouping, during, services, others));
    return { summands: [...summands, ...rest.summands] };
  }

  async namespaceTotals(): Promise<Summands> {
    const namespaces = [...(await this.namespaces()).values()];
    return { summands: await this.summandsOf(namespaces, (namespace) => ({ namespace })) };
  }

  /** `sharesSince` is the time before which the cluster has no usage shares. */
  async workloadTotals(sharesSince: number): Promise<Summands> {
    const [byKey, namespaces] = await Promise.all([this.workloads(), this.namespaces()]);
    const workloads = await this.withRuns([...byKey.values()]);
    const namespaceOf = ({ namespace }: LabelledComponent) =>
      namespaces.get(componentKeys.namespace(namespace ?? ''));
    const podLabels =
      this.grouping.labelKeys.length > 0 ? await this.podLabels(workloads, sharesSince) : null;
    const summands = await this.summandsOf(workloads, (workload) => ({
      workload,
      own: podLabels?.(workload),
      namespace: namespaceOf(workload),
    }));
    if (this.workloadConditions) return { summands };

    // What a namespace has beyond its workloads is from pods whose workload is unknown or has expired.
    const groupsOf = memoize(
      (namespace: LabelledComponent) => this.grouping.summandOf(namespace, { namespace }).groups,
    );
    const remainders: Summand[] = [];
    await new TimeSlice().forEach([...namespaces.values(), ...workloads], (component) => {
      const { id, level, shard } = component;
      const namespace = namespaceOf(component);
      if (!namespace) return;
      const role = component === namespace ? 'total' : 'part';
      const groups = groupsOf(namespace).map(({ start, group }) => ({
        start,
        group: group && remainderTerm(role, namespace.name, group),
      }));
      remainders.push({ id, level, shard, groups });
    });
    return { summands, remainders };
  }

  /** A share's group never changes, so only the shares that are not in the cache yet are loaded. */
  async shares(cacheKey: string, version: HistoryVersion): Promise<Summands> {
    const { cluster, services } = this.history;
    const { during, ofShares: conditions } = this;
    const present = await services.catalog.locate({ ...conditions, cluster, level: USAGE_SHARE, during });
    const known = await this.services.cache.ofSamples<ReadonlyMap<number, Summand | null>>(version, 0, {
      key: `group shares ${cacheKey}`,
      accepts: (cached) => present.every(({ id }) => cached.has(id)),
      load: async (cached) => {
        const ids = cached && present.map(({ id }) => id).filter((id) => !cached.has(id));
        return new Map([...(cached ?? []), ...(await this.loadShares({ ...conditions, ids }, present))]);
      },
      bytesOf: ({ size }) => BYTES.summand * size,
    });
    return { summands: present.flatMap(({ id }) => known.get(id) ?? []) };
  }

  /** A share that is not of the selected pods gets null, and so does any of `present` that has just expired. */
  private async loadShares(
    conditions: Conditions & { ids?: number[] },
    present: readonly { id: number }[],
  ): Promise<Map<number, Summand | null>> {
    const found = await this.find(USAGE_SHARE, conditions, this.grouping.labelKeys);
    const [named, classes] = await Promise.all([
      this.namedWorkloads(),
      this.grouping.needsNodes ? this.nodeClasses() : null,
    ]);
    const selected = found.filter((share) => isOfPods(share) && named?.has(workloadKeyOf(share)) !== false);
    const summands = await this.summandsOf(selected, (own) => ({
      own,
      node: classes ? { labels: classes.get(nodeClassIdOf(own)) ?? null, pastLabels: [] } : undefined,
    }));
    const loaded = new Map<number, Summand | null>(
      (conditions.ids ?? present.map(({ id }) => id)).map((id) => [id, null]),
    );
    for (const summand of summands) loaded.set(summand.id, summand);
    return loaded;
  }

  /**
   * Bare pods that recur, as Airflow's do, have a total without a run, and so does a single bare pod. Only the former have
   * shares under their name. They get an empty run here, so that they do not count as one-off.
   */
  private async withRuns(workloads: LabelledComponent[]): Promise<LabelledComponent[]> {
    if (!this.grouping.has('workload') || !workloads.some(isOneOff)) return workloads;
    const conditions = {
      ...this.ofShares,
      cluster: this.history.cluster,
      during: this.during,
      workloadKind: 'Pod',
    };
    const recurring = new Set((await this.services.labels.distinctShares(conditions, [])).map(workloadKeyOf));
    return workloads.map((workload) => (recurring.has(workload.key) ? { ...workload, run: '' } : workload));
  }

  private async podLabels(workloads: readonly LabelledComponent[], sharesSince: number) {
    const ids = workloads.map(({ id }) => id);
    const [shares, frozen] = await Promise.all([
      this.find(USAGE_SHARE, this.inNamespaces, this.grouping.labelKeys),
      sharesSince > this.during.start
        ? this.services.catalog.frozenLabels(this.history.cluster.id, ids)
        : null,
    ]);
    const sharesOf = groupBy(shares.filter(isOfPods), workloadKeyOf);
    return ({ id, key }: LabelledComponent) =>
      podLabelsOf(
        sharesOf.get(key) ?? [],
        frozen ? { endsAt: sharesSince, labels: frozen.get(id) ?? null } : undefined,
      );
  }

  private async summandsOf(
    components: readonly LabelledComponent[],
    relatedTo: (component: LabelledComponent) => Related,
  ): Promise<Summand[]> {
    const summands: Summand[] = [];
    await new TimeSlice().forEach(components, (component) => {
      const summand = this.grouping.summandOf(component, relatedTo(component));
      if (summand.groups.some(({ group }) => group !== null)) summands.push(summand);
    });
    return summands;
  }

  private async byKey(level: Level, conditions: Conditions, keys: readonly string[]) {
    return new Map((await this.find(level, conditions, keys)).map((found) => [found.key, found]));
  }

  private async find(
    level: StoredLevel,
    conditions: Conditions & { ids?: number[] },
    keys: readonly string[] | undefined,
  ): Promise<LabelledComponent[]> {
    const { cluster } = this.history;
    const found = await this.services.labels.find(
      { ...conditions, cluster, level, during: this.during },
      keys,
    );
    await currentWork()?.reply.charge(found.length * BYTES.component);
    return found;
  }
}
