// Chooses the few components that are worth reading in full, however large the one that is diagnosed.
import { compact, uniq, uniqBy } from 'es-toolkit';
import { componentKeys, Level, pvcNameOf } from '#core/processing';
import type { LevelMatch } from '#core/query';
import type { ComponentEntity, ComponentLocation, Span } from '#core/storage';
import type { Role } from '../scoring/evidence.js';
import type { MetricName } from '../scoring/metrics.js';
import type { DiagnosisWindow } from './diagnosis-window.js';
import { Leaders } from './leaders.js';

/** Up to this many pods, workloads, nodes or PVCs are all read. Of more, only the leaders by some metrics are. */
const FEW = 6;
/** The most components that one lookup returns. */
const MAX_LISTED = 500;
/** A PVC that is less full than this can give no finding. */
const NEARLY_FULL = 0.9;

const LEAD_METRICS = {
  POD: ['CPU_THROTTLED_FRACTION', 'CPU_PRESSURE_FRACTION', 'CPU_USAGE_CORES', 'MEMORY_WORKING_SET_BYTES'],
  WORKLOAD: [
    'CPU_THROTTLED_FRACTION',
    'CPU_USAGE_CORES',
    'MEMORY_USAGE_OF_LIMIT',
    'STATUS_RESTARTS',
    'STATUS_PENDING_PODS',
  ],
  NODE: [
    'CPU_USAGE_OF_ALLOCATABLE',
    'MEMORY_USAGE_OF_ALLOCATABLE',
    'STORAGE_USED_FRACTION',
    'STORAGE_PRESSURE_FRACTION',
  ],
  CLAIM: ['STORAGE_USED_FRACTION', 'STORAGE_INODES_USED_FRACTION'],
} satisfies Partial<Record<Level, MetricName[]>>;

export interface Suspect {
  component: ComponentEntity;
  role: Role;
}

const inRole = (role: Role, components: readonly (ComponentEntity | undefined)[]): Suspect[] =>
  compact(components).map((component) => ({ component, role }));

export class Suspects {
  constructor(private readonly window: DiagnosisWindow) {}

  /** Returns the subject itself, and the components around it that the API key may see. */
  async of(subject: ComponentEntity): Promise<Suspect[]> {
    const others = await Promise.all(this.around(subject));
    return uniqBy([...inRole('self', [subject]), ...others.flat()], ({ component }) => component.id);
  }

  /** Lists the components that existed in a span. */
  list(match: LevelMatch, during: Span = this.window.range): Promise<ComponentEntity[]> {
    const { services, cluster } = this.window.history;
    return services.catalog.inNameOrder({ ...match, cluster, during }, MAX_LISTED);
  }

  private around(subject: ComponentEntity): Promise<Suspect[]>[] {
    const { history } = this.window;
    const { level, key, name, workloadKind, workload } = subject;
    const namespace = subject.namespace ?? undefined;
    const members = (...levels: (keyof typeof LEAD_METRICS)[]) =>
      levels.map(async (each) =>
        inRole('member', await this.leaders(await this.locate({ level: Level[each], namespace }), each)),
      );
    if (level === Level.CLUSTER) return members('WORKLOAD', 'NODE', 'CLAIM');
    if (level === Level.NAMESPACE) return members('WORKLOAD', 'CLAIM');
    if (level === Level.NODE || level === Level.CLAIM || namespace === undefined) return [];

    if (level === Level.WORKLOAD) {
      const pods = this.locate({
        level: Level.POD,
        namespace,
        workload: name,
        workloadKind: workloadKind ?? undefined,
      });
      return [
        pods.then(async (all) => this.withPods(await this.leaders(all, 'POD'), true)),
        pods.then((all) => this.fullPvcs(namespace, all)),
      ];
    }
    const isPod = level === Level.POD;
    const pod = isPod ? Promise.resolve(subject) : history.componentByKey(key.slice(0, -name.length - 1));
    const owner = history.componentByKey(
      componentKeys.workload(namespace, workloadKind ?? '', workload ?? ''),
    );
    return [
      pod.then((found) => this.withPods(compact([found]), isPod)),
      pod.then((found) => this.fullPvcs(namespace, compact([found]))),
      owner.then((found) => inRole('workload', [found])),
    ];
  }

  private async withPods(pods: readonly ComponentEntity[], withContainers: boolean): Promise<Suspect[]> {
    const { history } = this.window;
    const nodeNames = history.cluster.visibleNamespaces ? [] : uniq(compact(pods.map(({ node }) => node)));
    const [containers, nodes] = await Promise.all([
      Promise.all(
        withContainers ? pods.map(({ id }) => this.list({ level: Level.CONTAINER, podId: id })) : [],
      ),
      Promise.all(nodeNames.map((name) => history.componentByKey(componentKeys.node(name)))),
    ]);
    return [...inRole('part', [...pods, ...containers.flat()]), ...inRole('node', nodes)];
  }

  /** Only a pod's samples say which PVCs it mounts, so they are read only if the namespace has a full one. */
  private async fullPvcs(namespace: string, pods: readonly ComponentLocation[]): Promise<Suspect[]> {
    const pvcs = await this.locate({ level: Level.CLAIM, namespace });
    const full = await new Leaders(this.window).reaching(pvcs, LEAD_METRICS.CLAIM, NEARLY_FULL);
    if (full.length === 0) return [];
    const range = await this.window.history.inWindow({ range: this.window.range });
    const devices = await Promise.all(pods.slice(0, MAX_LISTED).map((pod) => range.devices.storage(pod)));
    const mounted = new Set(devices.flat().map(({ name }) => pvcNameOf(name)));
    return inRole('part', (await this.load(full)).filter(({ name }) => mounted.has(name)).slice(0, FEW));
  }

  /** Returns those that are highest among sibling pods, or at other levels, those that rose the most. */
  private async leaders(
    all: readonly ComponentLocation[],
    level: keyof typeof LEAD_METRICS,
  ): Promise<ComponentEntity[]> {
    if (all.length <= FEW) return this.load(all);
    const by = level === 'POD' ? 'value' : 'rise';
    return this.load(await new Leaders(this.window).of(all, LEAD_METRICS[level], by));
  }

  private locate(match: LevelMatch): Promise<ComponentLocation[]> {
    const { services, cluster } = this.window.history;
    return services.catalog.locate({ ...match, cluster, during: this.window.range });
  }

  private async load(locations: readonly ComponentLocation[]): Promise<ComponentEntity[]> {
    return compact(await Promise.all(locations.map(({ id }) => this.window.history.component(id))));
  }
}
