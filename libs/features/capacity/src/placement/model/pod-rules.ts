// The rules that depend on other pods: affinity, anti-affinity, spread constraints and host ports.
import type { V1PodAffinityTerm, V1TopologySpreadConstraint } from '@kubernetes/client-node';
import { toSelector } from '#core/live';
import { Memo, records } from '#platform/common';
import { matchesSelector } from '#platform/kubernetes';
import type { NodeFacts, SchedulingFacts } from '../facts/scheduling-facts.js';
import { selectedBy, toleratedBy } from './node-rules.js';
import { Domains, PodCounter } from './pod-counter.js';
import type { PodFinder } from './pod-finder.js';
import type { AffinityRule, ClusterPod, ModelPod, SpreadRule } from './types.js';

const ANY_ADDRESS = '0.0.0.0';

const labelOf = ({ labels }: Pick<NodeFacts, 'labels'>, key: string): string | undefined =>
  Object.hasOwn(labels, key) ? labels[key] : undefined;

const selectsByLabel = ({ namespaceSelector }: V1PodAffinityTerm): boolean =>
  toSelector(namespaceSelector).length > 0;

/** Gives pods their rules, and puts each pod in the counters that those rules read. */
export class PodRules {
  readonly allDomains: Domains[] = [];
  private readonly domains = new Memo<Domains>();
  private readonly counters = new Memo<PodCounter>();
  private readonly antiAffinities = new Memo<AffinityRule>();
  private readonly affinities = new Memo<AffinityRule[]>();

  constructor(
    private readonly facts: SchedulingFacts,
    private readonly finder: PodFinder,
    private readonly movable: ReadonlyMap<ClusterPod, ModelPod>,
  ) {}

  /** Adds the rules of pods that have the same namespace and constraints. Those in other pools only restrict others. */
  add(replicas: readonly ClusterPod[]): void {
    const [first] = replicas;
    if (!first) return;
    for (const term of records(first.entry.scheduling.podAntiAffinity))
      this.addAntiAffinity(first, term, replicas);
    this.addAffinity(first, replicas);
    const movable = this.movableOf(replicas);
    this.addHostPorts(first, movable);
    if (first.entry.scheduling.spread) this.addSpread(movable);
  }

  private movableOf(pods: readonly ClusterPod[]): ModelPod[] {
    return pods.map((pod) => this.movable.get(pod)).filter((pod) => pod !== undefined);
  }

  /** A pod in another pool never moves, so it is counted once and for all. */
  private count(pods: readonly ClusterPod[], counter: PodCounter): PodCounter {
    for (const pod of pods) {
      const movable = this.movable.get(pod);
      if (movable) movable.countedIn.push(counter);
      else counter.countPod({ index: pod.nodeIndex }, 1);
    }
    return counter;
  }

  private addAntiAffinity(
    { namespace }: ClusterPod,
    term: V1PodAffinityTerm,
    replicas: readonly ClusterPod[],
  ): void {
    const { matches, holders } = this.antiAffinities.get([namespace, term], () => {
      const matching = this.matching(namespace, term);
      const rule = this.affinityRule('pod anti-affinity', term, matching);
      for (const pod of this.movableOf(matching)) pod.avoids.push(rule.holders);
      return rule;
    });
    this.count(replicas, holders);
    for (const pod of this.movableOf(replicas)) pod.avoids.push(matches);
  }

  private addAffinity({ namespace, entry }: ClusterPod, replicas: readonly ClusterPod[]): void {
    const terms = records(entry.scheduling.podAffinity);
    if (terms.length === 0) return;
    const rules = this.affinities.get([namespace, terms], () => {
      const [candidates = [], ...others] = terms.map((term) => new Set(this.matching(namespace, term)));
      const matching = [...candidates].filter((pod) => others.every((each) => each.has(pod)));
      const made = terms.map((term) => this.affinityRule('pod affinity', term, matching));
      for (const pod of this.movableOf(matching)) pod.satisfies.push(...made);
      return made;
    });
    for (const { holders } of rules) this.count(replicas, holders);
    for (const pod of this.movableOf(replicas)) pod.affinity = rules;

    // It is unknown which pods such a term means, so neither the pods that have it nor those that it may mean can move.
    if (this.facts.namespaceLabels || !terms.some(selectsByLabel)) return;
    const meant = terms.flatMap((term) => this.matching(namespace, term));
    for (const pod of this.movableOf([...replicas, ...meant]))
      if (!pod.belongsToNode)
        pod.staysBecause ??= 'is part of an affinity that selects namespaces, which kubetide may not read';
  }

  private affinityRule(
    name: string,
    { topologyKey }: V1PodAffinityTerm,
    matching: readonly ClusterPod[],
  ): AffinityRule {
    const counter = () => new PodCounter(name, this.domainsBy(topologyKey));
    return { matches: this.count(matching, counter()), holders: counter() };
  }

  /** A port on one address conflicts with the same port on that address, and on all addresses. */
  private addHostPorts({ entry }: ClusterPod, replicas: readonly ModelPod[]): void {
    for (const { hostIP, hostPort, protocol = 'TCP' } of entry.scheduling.hostPorts ?? []) {
      const counter = (address: string | null) =>
        this.counters.get(
          [protocol, hostPort, address],
          () =>
            new PodCounter(
              'host ports',
              this.domainsOf('node', () => this.facts.nodes.map(({ name }) => name)),
            ),
        );
      const address = hostIP === undefined || hostIP === '' ? ANY_ADDRESS : hostIP;
      const [all, same] = [counter(null), counter(address)];
      const conflicts = address === ANY_ADDRESS ? [all] : [same, counter(ANY_ADDRESS)];
      for (const pod of replicas) {
        pod.countedIn.push(all, same);
        pod.avoids.push(...conflicts);
      }
    }
  }

  private addSpread(replicas: readonly ModelPod[]): void {
    const byLabels = new Map<object, SpreadRule[]>();
    for (const pod of replicas) {
      const { labels, scheduling } = pod.entry;
      pod.spread =
        byLabels.get(labels) ?? (scheduling.spread ?? []).map((each) => this.spreadRule(pod, each));
      byLabels.set(labels, pod.spread);
    }
  }

  private spreadRule(pod: ModelPod, constraint: V1TopologySpreadConstraint): SpreadRule {
    const { labelSelector, matchLabelKeys = [], maxSkew, minDomains = 1 } = constraint;
    const { namespace, entry } = pod;
    const ownLabels = Object.entries(entry.labels).filter(([key]) => matchLabelKeys.includes(key));
    const selector = [
      ...toSelector(labelSelector),
      ...toSelector({ matchLabels: Object.fromEntries(ownLabels) }),
    ];
    // The scheduler counts no pods for an empty selector.
    const counts = labelSelector !== undefined && selector.length > 0;
    const domains = this.spreadDomains(pod, constraint);
    const counter = this.counters.get(
      ['spread', namespace, counts && selector, this.allDomains.indexOf(domains)],
      () => {
        const made = new PodCounter('topology spread constraints', domains);
        return this.count(counts ? this.finder.find(namespace, selector) : [], made);
      },
    );
    return {
      counter,
      minDomains,
      maxLead: maxSkew - Number(counts && matchesSelector(selector, entry.labels)),
    };
  }

  /** Only the nodes with the topology keys of all of the pod's constraints count. */
  private spreadDomains(
    { entry: { scheduling } }: ModelPod,
    constraint: V1TopologySpreadConstraint,
  ): Domains {
    const keys = (scheduling.spread ?? []).map(({ topologyKey }) => topologyKey);
    const { nodeSelector, nodeAffinity } = constraint.nodeAffinityPolicy === 'Ignore' ? {} : scheduling;
    const tolerations = constraint.nodeTaintsPolicy === 'Honor' ? records(scheduling.tolerations) : null;
    return this.domainsOf([constraint.topologyKey, keys, nodeSelector, nodeAffinity, tolerations], () => {
      const tests = [
        selectedBy({ nodeSelector, nodeAffinity }),
        ...(tolerations ? [toleratedBy(tolerations)] : []),
      ];
      return this.facts.nodes.map((node) =>
        keys.every((key) => labelOf(node, key) !== undefined) && tests.every((test) => test(node))
          ? labelOf(node, constraint.topologyKey)
          : undefined,
      );
    });
  }

  private domainsBy(topologyKey: string): Domains {
    return this.domainsOf([topologyKey], () => this.facts.nodes.map((node) => labelOf(node, topologyKey)));
  }

  private domainsOf(key: unknown, values: () => (string | undefined)[]): Domains {
    return this.domains.get(key, () => {
      const domains = new Domains(values());
      this.allDomains.push(domains);
      return domains;
    });
  }

  /** A namespace whose labels are unknown is taken to match, which is the cautious choice for anti-affinity. */
  private matching(
    own: string,
    { labelSelector, namespaces = [], namespaceSelector }: V1PodAffinityTerm,
  ): ClusterPod[] {
    if (!labelSelector) return [];
    const wanted = namespaceSelector && toSelector(namespaceSelector);
    const selected = wanted
      ? this.finder.namespaces.filter((name) => {
          const labels = this.facts.namespaceLabels?.get(name);
          return !labels || matchesSelector(wanted, labels);
        })
      : [];
    const names = namespaces.length === 0 && !wanted ? [own] : [...new Set([...namespaces, ...selected])];
    const selector = toSelector(labelSelector);
    return names.flatMap((name) => this.finder.find(name, selector));
  }
}
