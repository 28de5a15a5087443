import { setTimeout as sleep } from 'node:timers/promises';
import { draw, hashText } from '../../../apps/simulator/src/model/random.js';
import { oomKilled, podWith } from '../../support/deaths.js';
import { FakeApiServer } from '../../support/fake-api-server.js';
import { T0 } from '../../support/manual-clock.js';
import { disk, MIB, node, object, podStats, summary, traffic } from '../../support/objects.js';
import { SEED } from './chance.js';

/** Lives are in rounds. */
const SHAPE = {
  nodes: 8,
  podsPerNode: 5,
  podLife: 12,
  nodeLife: 100,
  appLife: 60,
  oomKillShare: 0.1,
  slowestReplyMs: 0,
};

const whole = (text, key, end) => 1 + Math.floor(draw(hashText(SEED, text), key) * end);

/** A cluster whose pods, nodes, workloads and namespaces come and go, and whose use at any time can be worked out. */
export class KnownCluster {
  id;
  /** The pods that have been shown as OOM-killed, once each. */
  readonly killed = new Set();
  nodes = [];
  private time;
  private objects = new Map();

  static async start(name, intervalMs, shape = {}) {
    return new KnownCluster(name, await FakeApiServer.start(), intervalMs, { ...SHAPE, ...shape });
  }

  private constructor(
    readonly name,
    readonly api,
    readonly intervalMs,
    readonly shape,
  ) {}

  /** Of a node, or of a pod and its one container. Gauges differ in every round, so a misplaced sample shows. */
  usage(name, time) {
    const round = this.roundAt(time);
    return {
      cores: whole(name, -1, 1000) / 1000,
      received: 2 * whole(name, -2, 5000),
      memory: whole(name, round, 500) * MIB,
      stored: whole(`disk of ${name}`, round, 500) * MIB,
    };
  }

  moveTo(time) {
    this.time = time;
    const round = this.roundAt(time);
    const { nodes } = this.shape;
    this.nodes = Array.from(
      { length: nodes },
      (_, index) => `node-${index}-${this.generation(round, 'nodeLife', index / nodes)}`,
    );
    // A kubelet goes on answering after its node has gone, since a round may begin before the watch tells of that.
    for (const name of this.nodes) this.api.setSummary(name, () => this.summary(name, this.time));
    const objects = this.nodes.flatMap((name) => [
      node(name),
      ...this.podsOn(name, round).flatMap((pod) => this.objectsOf(pod, round)),
    ]);
    this.serve(new Map(objects.map((item) => [`${item.kind}/${item.metadata.name}`, item])));
  }

  private roundAt(time) {
    return Math.floor((time - T0) / this.intervalMs);
  }

  /** `phase`, from 0 to 1, keeps things of one kind from ending together. */
  private generation(round, life, phase) {
    return Math.floor((round + Math.floor(phase * this.shape[life])) / this.shape[life]);
  }

  private podsOn(node, round) {
    return Array.from({ length: this.shape.podsPerNode }, (_, place) => this.pod(node, place, round));
  }

  private pod(node, place, round) {
    const { podsPerNode, podLife, oomKillShare } = this.shape;
    const appGeneration = this.generation(round, 'appLife', place / podsPerNode);
    const app = `app-${place}-${appGeneration}`;
    const phase = draw(hashText(SEED, node), place);
    const generation = this.generation(round, 'podLife', phase);
    const name = `${app}-${node}-${generation}`;
    const startTime = T0 + (generation * podLife - Math.floor(phase * podLife)) * this.intervalMs;
    const isKilled = draw(hashText(SEED, name), -3) < oomKillShare;
    return { name, node, place, app, namespace: `team-${place}-${appGeneration}`, startTime, isKilled };
  }

  /** The first pod of each node is a bare one, and the second mounts a claim. */
  private objectsOf({ name, node, place, app, namespace, startTime, isKilled }, round) {
    if (isKilled) this.killed.add(name);
    const image = `${app}:${this.generation(4 * round, 'appLife', 0)}`;
    const template = { spec: { containers: [{ name: 'main', image }] } };
    return [
      object('Namespace', namespace, { namespace: '' }),
      { ...object('StatefulSet', app, { namespace }), spec: { replicas: 0, template } },
      podWith(name, {
        node,
        namespace,
        owner: place === 0 ? '' : `StatefulSet/${app}`,
        labels: { app },
        requests: { cpu: '100m' },
        lastState: isKilled ? oomKilled(startTime) : {},
      }),
    ];
  }

  private serve(objects) {
    for (const [key, item] of objects)
      if (JSON.stringify(item) !== JSON.stringify(this.objects.get(key))) this.api.apply(item);
    for (const [key, { kind, metadata }] of this.objects)
      if (!objects.has(key)) this.api.remove(kind, metadata.namespace, metadata.name);
    this.objects = objects;
  }

  private async summary(nodeName, time) {
    const round = this.roundAt(time);
    if (this.shape.slowestReplyMs) await sleep(whole(nodeName, round, this.shape.slowestReplyMs));
    const stats = this.podsOn(nodeName, round).map(({ name, place, app, namespace, startTime }) => {
      const { stored, ...usage } = this.usage(name, time);
      const volume = place === 1 ? [{ ...disk(time, MIB), name: 'data', pvcRef: { name: app } }] : [];
      const override = { 'ephemeral-storage': disk(time, stored), volume };
      return podStats(name, time, { ...usage, namespace, startTime, override });
    });
    const { stored, received, ...usage } = this.usage(nodeName, time);
    const override = { network: traffic(time, { eth0: received }), fs: disk(time, stored) };
    return summary(time, stats, { ...usage, override });
  }
}
