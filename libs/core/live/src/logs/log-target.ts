import type { Cluster, ClusterClients, ClusterRegistry } from '#core/clusters';
import { ApiError, badInput, logScope, seesPlace, type Rights } from '#platform/api';
import { isFinished, type KubeClient } from '#platform/kubernetes';
import { trimmed } from '../finding/filter.js';
import { findPod, findWorkload, workloadKindArgument } from '../finding/lookups.js';
import { podsOf } from '../finding/workloads.js';
import type { WorkloadKind } from '../objects/trim-workload.js';
import type { LiveClusters } from '../reading/live-clusters.js';
import { Pod } from '../schema/pod.js';
import type { Workload } from '../schema/workload.js';
import type { FollowArgs } from './log-args.js';
import { checkContainerName, sourcesOf, type LogSource } from './log-source.js';

export interface TargetServices {
  registry: ClusterRegistry;
  clients: ClusterClients;
  liveClusters: LiveClusters;
}

/** The containers that a target has at one moment. */
export interface TargetState {
  sources: LogSource[];
  /** Whether no more containers will start. */
  final: boolean;
}

interface TargetSpec {
  kind: WorkloadKind | 'Pod';
  namespace: string;
  name: string;
  container: string | undefined;
}

function toTargetSpec(args: FollowArgs): TargetSpec {
  const [pod, kind, workload, container] = [args.pod, args.workloadKind, args.workload, args.container].map(
    trimmed,
  );
  const place = { namespace: args.namespace, container };
  if (pod && !kind && !workload) return { ...place, kind: 'Pod', name: pod };
  if (!pod && kind && workload) return { ...place, kind: workloadKindArgument(kind), name: workload };
  throw badInput('Give either pod, or both workloadKind and workload.');
}

function find(
  { liveClusters }: TargetServices,
  cluster: Cluster,
  spec: TargetSpec,
): Promise<Pod | Workload | null> {
  const { kind, namespace, name } = spec;
  // Each lookup needs a new view, because a view caches everything that it reads.
  const live = liveClusters.of({}, cluster);
  return kind === 'Pod' ? findPod(live, namespace, name) : findWorkload(live, kind, namespace, name);
}

const podsIn = async (object: Pod | Workload): Promise<Pod[]> =>
  object instanceof Pod ? [object] : podsOf(object);

/** The pod or workload that a subscription follows. A later object with the same name is not followed. */
export class LogTarget {
  readonly first: TargetState;
  private readonly uid: string;

  private constructor(
    private readonly services: TargetServices,
    /** The cluster as last read from the database. */
    public cluster: Cluster,
    private readonly spec: TargetSpec,
    object: Pod | Workload,
    pods: Pod[],
  ) {
    this.uid = object.uid;
    this.first = this.toState(object, pods);
  }

  static async find(services: TargetServices, args: FollowArgs, rights: Rights): Promise<LogTarget> {
    const spec = toTargetSpec(args);
    const cluster = await services.registry.findVisible(rights, args.clusterId);
    if (!cluster) throw badInput('No cluster has that id.');
    const object = await find(services, cluster, spec);
    if (!object) throw badInput(`That namespace has no ${spec.kind} of that name.`);
    if (!seesPlace(logScope(rights), object))
      throw new ApiError('FORBIDDEN', 'logs needs permission to read logs in that namespace.');
    const pods = await podsIn(object);
    checkContainerName(pods, spec.container);
    return new LogTarget(services, cluster, spec, object, pods);
  }

  async readState(): Promise<TargetState> {
    const object = (await this.stillRegistered()) ? await find(this.services, this.cluster, this.spec) : null;
    return object?.uid === this.uid
      ? this.toState(object, await podsIn(object))
      : { sources: [], final: true };
  }

  /** Returns a client with the cluster's current connection settings, or null once the cluster has been deleted. */
  async client(): Promise<KubeClient | null> {
    return (await this.stillRegistered()) ? this.services.clients.of(this.cluster) : null;
  }

  private toState(object: Pod | Workload, pods: Pod[]): TargetState {
    const final = object instanceof Pod && isFinished(object.object);
    return { sources: sourcesOf(pods, this.spec.container), final };
  }

  private async stillRegistered(): Promise<boolean> {
    // Logs do not need the database, so they continue during a database outage.
    const cluster = await this.services.registry.find(this.cluster.id).catch(() => this.cluster);
    this.cluster = cluster ?? this.cluster;
    return cluster !== null;
  }
}
