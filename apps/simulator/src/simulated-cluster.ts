import { INVENTORY_KINDS, type CadvisorReading } from '#platform/kubernetes';
import { cadvisorText } from './cadvisor/cadvisor-text.js';
import { flatten, readingsOf } from './cadvisor/readings.js';
import { clusterOptions, type ClusterOptions } from './cluster-options.js';
import type { Fault, Trial } from './faults/fault.js';
import { faultWindowOf, planFaults } from './faults/plan.js';
import type { Summary } from './kubelet/stats.js';
import { summaryText } from './kubelet/summary-text.js';
import { summaryOf } from './kubelet/summary.js';
import { indent } from './kubelet/template.js';
import { virtualSummaryOf, type VirtualSummary } from './kubelet/virtual-summary.js';
import type { Node } from './model/node.js';
import { draw, hashText } from './model/random.js';
import { Topology } from './model/topology.js';
import { HOUR, timestamp } from './model/units.js';
import { changesIn, type Change } from './objects/changes.js';
import { collectionsOf, type Collections } from './objects/collections.js';
import { withRelabels } from './objects/relabels.js';
import { PeerView, type Series } from './peers/peer-view.js';

/** A cluster as a pure function of time, in ms since the epoch. A failing node gives null, or no series. */
export class SimulatedCluster {
  readonly name: string;
  /** The names of the fixed nodes, which always exist. */
  readonly nodeNames: string[];
  readonly topology: Topology;
  readonly collections: Collections;
  /** The faults that were asked for, by the start of their range. Daily faults are given for the first day. */
  readonly faults: Fault[];
  /** Ranges in which nothing was wrong with their subject. */
  readonly calmRanges: Trial[];
  private readonly fixedNodes: Map<string, Node>;
  private readonly otherNodes: Node[];
  private readonly peerView: PeerView;

  constructor(options: ClusterOptions) {
    const { name, nodes, podsPerNode, faults, relabels, ...traits } = clusterOptions.parse(options);
    const seed = hashText(traits.seed, name);
    const faultWindow = faultWindowOf(faults, traits.foundedAt);
    const world = { ...traits, seed, faultWindow, peakAt: (12 + 7 * draw(~seed, 0)) * HOUR };
    this.name = name;
    this.topology = new Topology(world, name.toLowerCase(), nodes, podsPerNode);
    const plan = planFaults(this.topology, faults === 'daily' ? undefined : faults?.kinds);
    this.faults = plan.faults;
    this.calmRanges = plan.calmRanges;
    // These nodes come last, so that the rest of the cluster is the same with and without them.
    if (world.gpuNodes > 0) this.topology.deployGpuPools();
    if (world.growing) this.topology.deployGrowingPool();
    this.collections = withRelabels(collectionsOf(this.topology), relabels, this.topology);
    this.fixedNodes = new Map(
      this.topology.fixedNodes.map((node) => [node.instanceAt(world.foundedAt).name, node]),
    );
    this.otherNodes = this.topology.nodes.slice(nodes);
    this.nodeNames = [...this.fixedNodes.keys()];
    this.peerView = new PeerView(name);
  }

  hasNode(nodeName: string, time: number): boolean {
    return this.findNode(nodeName, time) !== undefined;
  }

  summary(nodeName: string, time: number): Summary | VirtualSummary | null {
    const node = this.readableNode(nodeName, time);
    return node && (node.pool === 'virtual' ? virtualSummaryOf : summaryOf)(node, time);
  }

  summaryText(nodeName: string, time: number): Buffer | null {
    const node = this.readableNode(nodeName, time);
    if (!node) return null;
    // The fast printer knows only the shape of an ordinary summary.
    if (node.pool === 'virtual' || node.world.faultWindow)
      return Buffer.from(indent(this.summary(nodeName, time), 0));
    return summaryText(summaryOf(node, time));
  }

  /** What kubetide's parser makes of `cadvisorText`, at a small part of the cost. A virtual node has no cAdvisor. */
  cadvisor(nodeName: string, time: number): CadvisorReading | null {
    const node = this.readableMachine(nodeName, time);
    return node && flatten(readingsOf(node, time));
  }

  cadvisorText(nodeName: string, time: number): Buffer | null {
    const node = this.readableMachine(nodeName, time);
    return node && cadvisorText(node, readingsOf(node, time), summaryOf(node, time));
  }

  series(nodeName: string, time: number): Series[] {
    const node = this.readableMachine(nodeName, time);
    return node ? this.peerView.series(node, summaryOf(node, time), time) : [];
  }

  statusSeries(nodeName: string, time: number): Series[] {
    const node = this.findNode(nodeName, time);
    return node ? this.peerView.statusSeries(node, time) : [];
  }

  prometheusText(nodeName: string, time: number): string {
    const node = this.readableMachine(nodeName, time);
    return node ? this.peerView.text(node, summaryOf(node, time), time) : '';
  }

  /** Yields the events that the inventory's watches would get. If `from` is null, every object is added. */
  *changesBetween(from: number | null, to: number): Generator<Change & { kind: string }> {
    for (const { kind } of INVENTORY_KINDS) {
      for (const { type, object } of changesIn(this.collections[kind], from, to)) {
        // The inventory watches only the metadata of ReplicaSets, but would use their spec if it were given one.
        yield { kind, type, object: kind === 'ReplicaSet' ? { metadata: object.metadata } : object };
      }
    }
  }

  /** Returns null while the node is failing. Throws if it does not exist. */
  private readableNode(name: string, time: number): Node | null {
    const { foundedAt } = this.topology.world;
    if (time < foundedAt) throw new RangeError(`${this.name} does not exist before ${timestamp(foundedAt)}.`);
    const node = this.findNode(name, time);
    if (!node) throw new RangeError(`${this.name} has no node ${name}.`);
    return node.isFailing(time) ? null : node;
  }

  /** Like `readableNode`, but null for a virtual node. */
  private readableMachine(name: string, time: number): Node | null {
    const node = this.readableNode(name, time);
    return node?.pool === 'virtual' ? null : node;
  }

  private findNode(name: string, time: number): Node | undefined {
    return (
      this.fixedNodes.get(name) ??
      this.otherNodes.find((node) => node.instanceAt(time).name === name && node.existsAt(time))
    );
  }
}
