import type { ClusterFacts, NodeFacts, PodFacts } from './facts.js';
import type { Resource } from './fields.js';
import { mirrorsNode } from './interfaces.js';
import { Rates } from './rates.js';
import { claimOf } from './round-totals.js';
import { storage } from './resources.js';
import { SampleBuilder } from './sample-builder.js';
import { Level, RowFlag, type Row, type Sample, type Subject } from './sample.js';
import { groupsOf, nodeSubject, podKey } from './subjects.js';
import type { PodStats, Summary } from './summary.js';

/** Turns one node's successive summaries into samples, remembering what the next one needs. */
export class NodeProcessor {
  private rates = new Rates();
  private uid: string | undefined;
  private pods = new Map<string, Subject>();
  private claims: Subject[] = [];

  process(summary: Summary, node: NodeFacts, cluster: ClusterFacts, collectedAt: number): Sample {
    if (this.uid !== undefined && this.uid !== node.uid) this.rates = new Rates();
    this.uid = node.uid;

    const builder = new SampleBuilder(node, this.rates, collectedAt);
    builder.addNode(nodeSubject(node.name, node.labels), summary.node);
    const pods = new Map<string, Subject>();
    for (const stats of summary.pods) {
      const facts = cluster.pod(stats.namespace, stats.name, stats.uid);
      const subject = this.podSubject(node.name, stats, facts, summary);
      pods.set(subject.key, subject);
      builder.addPod(subject, stats, facts);
    }

    this.pods = pods;
    this.rememberClaims(builder.sample.rows.storage);
    this.rates.forgetUnused(collectedAt);
    return builder.sample;
  }

  /** Takes back a subject that was alive when the server stopped. */
  recall(subject: Subject): void {
    if (subject.level === Level.POD) this.pods.set(subject.key, subject);
  }

  /** Rebuilds baselines from stored rows, which must come oldest round first. */
  replay(resource: Resource, rows: readonly Row[], collectedAt: number): void {
    if (resource === storage) this.rememberClaims(rows);
    if (resource.rates.length === 0) return;
    for (const row of rows) {
      if (row.flags & RowFlag.reading)
        this.rates.addTo(resource, { ...row, values: { ...row.values } }, collectedAt);
    }
  }

  /** The namespaces, workloads and claims that this node had a part of when it was last read. */
  groups(): Subject[] {
    return [...this.pods.values()].flatMap(groupsOf).concat(this.claims);
  }

  private rememberClaims(rows: readonly Row[]): void {
    this.claims = rows.flatMap((row) => claimOf(row) ?? []);
  }

  private podSubject(node: string, stats: PodStats, facts: PodFacts | null, summary: Summary): Subject {
    const key = podKey(node, stats.uid);
    const known = this.pods.get(key);
    // Owners are often deleted before their pods, which must not pass to another workload for that.
    const owner = facts && (facts.workload.certain || !known?.workload) ? facts.workload : null;
    return {
      key,
      level: Level.POD,
      name: stats.name,
      node,
      namespace: stats.namespace,
      workloadKind: owner?.kind ?? known?.workloadKind ?? null,
      workload: owner?.name ?? known?.workload ?? null,
      pod: stats.name,
      labels: facts?.labels ?? known?.labels ?? null,
      hostNetwork:
        facts?.hostNetwork ??
        (known?.workload || known?.hostNetwork
          ? known.hostNetwork
          : mirrorsNode(stats.network, summary.node.network)),
    };
  }
}
