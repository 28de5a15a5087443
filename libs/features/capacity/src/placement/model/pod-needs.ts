import type { PodEntry, PodScheduling } from '#core/inventory';
import { Memo } from '#platform/common';
import type { NodeFacts } from '../facts/scheduling-facts.js';
import type { ContainerRequests } from '../placement.js';
import { requestedAmounts, VOLUMES_OF } from './amounts.js';
import { matchingTerms, platformOf, selectedBy, toleratedForGood, type NodeTest } from './node-rules.js';
import type { PodVolumes } from './pod-volumes.js';
import type { Demand, ModelNode, NodeRule } from './types.js';

/** Works out what pods ask of a node, once for all pods that ask the same. */
export class PodNeeds {
  /** The names of the resources that have been requested so far. */
  readonly resources: string[] = [];
  private readonly demands = new Memo<Demand>();
  private readonly demandsBySpec = new Map<object, Map<ContainerRequests | undefined, Demand>>();
  private readonly rules = new Memo<NodeRule[]>();
  private readonly rulesBySpec = new Map<PodScheduling, NodeRule[]>();
  private readonly hasOnePlatform: boolean;

  constructor(private readonly pool: readonly ModelNode[]) {
    this.hasOnePlatform = new Set(pool.map(({ facts }) => platformOf(facts))).size <= 1;
  }

  demandOf({ resourceSpec }: PodEntry, { drivers }: PodVolumes, requests?: ContainerRequests): Demand {
    const known = this.demandsBySpec.get(resourceSpec) ?? new Map<ContainerRequests | undefined, Demand>();
    const demand = known.get(requests) ?? this.toDemand([...requestedAmounts(resourceSpec, requests)]);
    this.demandsBySpec.set(resourceSpec, known.set(requests, demand));
    if (drivers.length === 0) return demand;
    const volumes = [...new Set(drivers)].map((driver): [string, number] => [
      VOLUMES_OF + driver,
      drivers.filter((each) => each === driver).length,
    ]);
    return this.demands.get([demand, volumes], () => [...demand, ...this.toDemand(volumes)]);
  }

  /** `origin` is the node that the pod is on today. */
  nodeRulesOf({ scheduling }: PodEntry, { affinities }: PodVolumes, origin?: NodeFacts): readonly NodeRule[] {
    const { nodeSelector, nodeAffinity, tolerations } = scheduling;
    const ofSpec = this.rulesBySpec.get(scheduling) ?? [
      ...this.rule('node selector or affinity', [nodeSelector, nodeAffinity], () => selectedBy(scheduling)),
      ...this.rule('taints', tolerations, () => toleratedForGood(scheduling)),
    ];
    this.rulesBySpec.set(scheduling, ofSpec);
    const platform = origin && !this.hasOnePlatform ? platformOf(origin) : null;
    if (affinities.length === 0 && platform === null) return ofSpec;
    return [
      ...ofSpec,
      ...affinities.flatMap((terms) => this.rule('volume zone or node', terms, () => matchingTerms(terms))),
      ...(platform === null
        ? []
        : this.rule('OS or architecture', platform, () => (node) => platformOf(node) === platform)),
    ];
  }

  private toDemand(amounts: readonly [string, number][]): Demand {
    return this.demands.get(amounts, () =>
      amounts.map(([name, amount]) => {
        if (!this.resources.includes(name)) this.resources.push(name);
        return { resource: this.resources.indexOf(name), amount };
      }),
    );
  }

  /** Returns no rule if all of the pool's nodes pass. */
  private rule(name: string, key: unknown, makeTest: () => NodeTest): NodeRule[] {
    return this.rules.get([name, key], () => {
      const test = makeTest();
      const failing = this.pool.filter(({ facts }) => !test(facts));
      if (failing.length === 0) return [];
      const passes = new Uint8Array((this.pool.at(-1)?.index ?? 0) + 1).fill(1);
      for (const { index } of failing) passes[index] = 0;
      return [{ name, passes }];
    });
  }
}
