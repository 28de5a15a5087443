import type { Resource, Values } from './fields.js';
import { Level } from './level.js';
import {
  classLabelsOf,
  measureNode,
  nodeClassId,
  otherPerNodeLabels,
  withoutLabels,
  type ClassLabels,
  type NodeSize,
} from './node-classes.js';
import { addRow, addSums, appendSums, newSums } from './resource-sums.js';
import { nodeResources } from './resources/index.js';
import { WHOLE, type Labels, type Row, type Sample } from './sample.js';
import { nodeClassComponent } from './usage-shares.js';

const NO_LABELS: Labels = {};

const isNodeRow = ({ component, device }: Row): boolean => component.level === Level.NODE && device === WHOLE;

/** Nodes that are sure to be in one class. Which class that is depends on all the nodes of the round. */
export class SimilarNodes {
  readonly sums = newSums();
  nodeCount = 0;
  /** Empty until the round's totals are made. */
  classId = '';

  constructor(
    readonly classLabels: ClassLabels,
    readonly size: NodeSize,
  ) {}

  get labels(): Labels {
    return this.classLabels.labels;
  }

  /** Adds a node's own row. */
  add(resource: Resource, values: Values): void {
    addRow(this.sums, resource, values, true);
  }
}

/** Sums one round's nodes by class. */
export class NodeClassTotals {
  private readonly similar = new Map<string, SimilarNodes>();

  /** Counts the node of a whole sample, and returns the nodes that it is like. */
  placeSample(rows: Sample['rows']): SimilarNodes {
    const size = { cores: 0, gib: 0, gpus: 0 };
    let labels: Labels | null = null;
    for (const resource of nodeResources) {
      const row = rows[resource.name].find(isNodeRow);
      if (row) measureNode(size, resource, row.values);
      labels ??= row?.component.labels ?? null;
    }
    const classLabels = classLabelsOf(labels ?? NO_LABELS);
    const id = nodeClassId(classLabels.hash, size);
    let nodes = this.similar.get(id);
    if (!nodes) this.similar.set(id, (nodes = new SimilarNodes(classLabels, size)));
    nodes.nodeCount++;
    return nodes;
  }

  /** Stored frames come one resource at a time, so each node stays apart until its whole size is known. */
  placeFrame(resource: Resource, rows: readonly Row[]): SimilarNodes {
    const row = rows.find(isNodeRow);
    const key = `node/${rows[0]?.component.node}`;
    let nodes = this.similar.get(key);
    if (!nodes) {
      nodes = new SimilarNodes(classLabelsOf(row?.component.labels ?? NO_LABELS), {
        cores: 0,
        gib: 0,
        gpus: 0,
      });
      nodes.nodeCount++;
      this.similar.set(key, nodes);
    }
    if (row) measureNode(nodes.size, resource, row.values);
    return nodes;
  }

  /** Gives all nodes their `classId`, and appends the total of each class. */
  appendTo(sample: Sample, poolLabels: readonly string[]): void {
    const all = [...this.similar.values()];
    const dropped = otherPerNodeLabels(all, poolLabels);
    const classes = new Map<string, { labels: Labels; sums: Values }>();
    for (const nodes of all) {
      const { labels, hash } =
        dropped.size > 0 ? withoutLabels(nodes.labels, (key) => dropped.has(key)) : nodes.classLabels;
      nodes.classId = nodeClassId(hash, nodes.size);
      const known = classes.get(nodes.classId);
      if (known) addSums(known.sums, nodes.sums);
      else classes.set(nodes.classId, { labels, sums: nodes.sums });
    }
    for (const [id, { labels, sums }] of classes) {
      const component = nodeClassComponent(id, labels);
      sample.components.push(component);
      appendSums(sample, component, sums);
    }
  }
}
