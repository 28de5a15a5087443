import { INVENTORY_KINDS } from '#kubernetes';
import { clusterOptions, type ClusterOptions } from './cluster-options.js';
import type { Summary } from './kubelet/stats.js';
import { summaryText } from './kubelet/summary-text.js';
import { summaryOf } from './kubelet/summary.js';
import type { Node } from './model/node.js';
import { draw, hashText } from './model/random.js';
import { Topology } from './model/topology.js';
import { HOUR, timestamp } from './model/units.js';
import { changesIn, type Change } from './objects/changes.js';
import { collectionsOf, type Collections } from './objects/collections.js';
import { PeerView, type Series } from './peers/peer-view.js';

/** A cluster as a pure function of time, in ms since the epoch. A failing node gives null, or no series. */
export class SimulatedCluster {
  readonly name: string;
  readonly nodeNames: string[];
  readonly topology: Topology;
  readonly collections: Collections;
  private readonly nodes: Map<string, Node>;
  private readonly peerView: PeerView;

  constructor(options: ClusterOptions) {
    const { name, nodes, podsPerNode, ...traits } = clusterOptions.parse(options);
    const seed = hashText(traits.seed, name);
    const world = { ...traits, seed, peakAt: (12 + 7 * draw(~seed, 0)) * HOUR };
    this.name = name;
    this.topology = new Topology(world, name.toLowerCase(), nodes, podsPerNode);
    this.collections = collectionsOf(this.topology);
    this.nodes = new Map(this.topology.nodes.map((node) => [node.name, node]));
    this.nodeNames = [...this.nodes.keys()];
    this.peerView = new PeerView(name);
  }

  hasNode(nodeName: string): boolean {
    return this.nodes.has(nodeName);
  }

  summary(nodeName: string, time: number): Summary | null {
    const { foundedAt } = this.topology.world;
    if (time < foundedAt) throw new RangeError(`${this.name} does not exist before ${timestamp(foundedAt)}.`);
    const node = this.node(nodeName);
    return node.isFailing(time) ? null : summaryOf(node, time);
  }

  summaryText(nodeName: string, time: number): Buffer | null {
    const summary = this.summary(nodeName, time);
    return summary && summaryText(summary);
  }

  series(nodeName: string, time: number): Series[] {
    const summary = this.summary(nodeName, time);
    return summary ? this.peerView.series(this.node(nodeName), summary, time) : [];
  }

  prometheusText(nodeName: string, time: number): string {
    const summary = this.summary(nodeName, time);
    return summary ? this.peerView.text(this.node(nodeName), summary, time) : '';
  }

  /** What watches of every kind that collection follows would send. From null, every object is added. */
  *changesBetween(from: number | null, to: number): Generator<Change & { kind: string }> {
    for (const { kind } of INVENTORY_KINDS)
      for (const change of changesIn(this.collections[kind], from, to)) yield { kind, ...change };
  }

  private node(name: string): Node {
    const node = this.nodes.get(name);
    if (!node) throw new RangeError(`${this.name} has no node ${name}.`);
    return node;
  }
}
