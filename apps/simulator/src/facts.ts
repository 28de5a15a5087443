import { addResources, podResources, toResources, type PodResources } from '#kubernetes';
import { Level, type ClusterFacts, type Labels, type NodeFacts, type PodFacts } from '#processing';
import { indexInUid } from './model/names.js';
import type { Node } from './model/node.js';
import type { Pod } from './model/pod.js';
import type { Topology } from './model/topology.js';
import type { Workload } from './model/workload.js';
import { namespaceLabels } from './objects/fixtures.js';
import { nodeLabels, nodeResources } from './objects/nodes.js';
import { podSpec } from './objects/pod-spec.js';

/** What collection's inventory would make of the API objects, without building them. */
export class Facts {
  private readonly resources = new Map<Workload, PodResources>();
  private readonly pods = new WeakMap<Pod, PodFacts>();
  /** By node, and then by which of its Jobs are running, since nothing else changes what it holds. */
  private readonly nodes = new Map<string, NodeFacts>();
  /** By level, namespace and name. */
  private readonly groupLabels = new Map<string, Labels>();

  constructor(private readonly topology: Topology) {
    for (const [name, team] of topology.namespaces) {
      this.groupLabels.set(`${Level.NAMESPACE}/${name}/${name}`, namespaceLabels(name, team));
    }
    for (const { namespace, name, labels } of topology.workloads) {
      this.groupLabels.set(`${Level.WORKLOAD}/${namespace}/${name}`, labels);
    }
    for (const { workload, claimName } of topology.replicas.filter(({ workload }) => workload.claimBytes)) {
      this.groupLabels.set(`${Level.CLAIM}/${workload.namespace}/${claimName}`, workload.labels);
    }
  }

  nodesAt(time: number): NodeFacts[] {
    return this.topology.nodes.map((node) => {
      const running = node.runningPods(time);
      const jobs = running.filter(({ workload }) => workload.kind === 'CronJob');
      const key = [node.name, ...jobs.map(({ replica }) => replica.index)].join('/');
      let facts = this.nodes.get(key);
      if (!facts) this.nodes.set(key, (facts = this.nodeFacts(node, running)));
      return facts;
    });
  }

  clusterAt(time: number): ClusterFacts {
    return {
      pod: (_namespace, _name, uid) => {
        const pod = this.topology.replicas[indexInUid(uid)]?.podAt(time);
        if (pod?.uid !== uid) return null;
        const facts = this.podFacts(pod);
        return time < pod.finishesAt ? facts : { ...facts, finished: true };
      },
      labelsOf: ({ level, namespace, name }) =>
        this.groupLabels.get(`${level}/${namespace ?? ''}/${name}`) ?? null,
    };
  }

  private nodeFacts(node: Node, running: Pod[]): NodeFacts {
    const held = running.map(({ workload }) => this.resourcesOf(workload));
    return {
      name: node.name,
      uid: node.uid,
      labels: nodeLabels(node),
      windows: false,
      capacityCores: node.machine.cores,
      allocatable: toResources(nodeResources(node).allocatable),
      requests: held.reduce(
        (sum, { requests }) => addResources(sum, requests),
        toResources({ 'ephemeral-storage': '0' }),
      ),
      limits: held.reduce((sum, { declaredLimits }) => addResources(sum, declaredLimits), toResources(null)),
    };
  }

  private podFacts(pod: Pod): PodFacts {
    let facts = this.pods.get(pod);
    if (facts) return facts;
    const { workload, revision } = pod;
    const { requests, limits, containers } = this.resourcesOf(workload);
    facts = {
      requests,
      limits,
      containers,
      labels: workload.podLabels(revision),
      hostNetwork: workload.hostNetwork,
      finished: false,
      workload: { kind: workload.kind, name: workload.name, certain: true },
    };
    this.pods.set(pod, facts);
    return facts;
  }

  private resourcesOf(workload: Workload): PodResources {
    let resources = this.resources.get(workload);
    if (!resources) this.resources.set(workload, (resources = podResources({ spec: podSpec(workload, 0) })));
    return resources;
  }
}
