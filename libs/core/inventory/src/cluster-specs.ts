import type { ComponentInfo } from '#core/processing';
import { groupBy } from '#platform/common';
import { eachResource, type ResourceAmounts, type WatchedList } from '#platform/kubernetes';
import { SIZED_RESOURCES, type AutoscaledResource } from './autoscalers.js';
import { cacheOf, type Caches } from './caches.js';
import { componentOf, type ObjectReference } from './component-of.js';
import { controllerComponent, referenceTo } from './entries.js';
import type { KindCache } from './kind-cache.js';
import { ownerChain, workloadOf } from './owner-chain.js';
import { roleOf } from './pod-role.js';
import type { LimitRule, PolicyEntry, Quota } from './policies.js';

/** The rules that affect the requests and limits of a namespace's pods, by the kind of object that they come from. */
export interface PolicyRules {
  ResourceQuota: Quota[];
  LimitRange: LimitRule[];
  VerticalPodAutoscaler: AutoscaledResource[];
  /** The workloads whose pods a VPA has annotated. This is a fallback, used only while VPAs cannot be read. */
  Pod: AutoscaledResource[];
}

/** The smallest and largest allocatable amount of each resource, over all nodes that are not virtual. */
export interface NodeSizes {
  smallest: ResourceAmounts;
  largest: ResourceAmounts;
}

function byNamespace<Rule>(entries: readonly PolicyEntry<Rule>[]): Map<string, Rule[]> {
  const groups = groupBy(
    entries.filter(({ rules }) => rules.length > 0),
    (entry) => referenceTo(entry).namespace,
  );
  return new Map([...groups].map(([namespace, group]) => [namespace, group.flatMap(({ rules }) => rules)]));
}

/**
 * Reads a cluster's workloads, and the quotas, LimitRanges, HPAs and VPAs that apply to them. A method returns
 * null while the kind that it needs cannot be read.
 */
export class ClusterSpecs {
  constructor(
    private readonly caches: Caches,
    private readonly warningEvents: WatchedList<string>,
  ) {}

  /** Whether a list of this kind has ever succeeded. */
  hasListed(kind: string): boolean {
    return (kind === 'Event' ? this.warningEvents : cacheOf(this.caches, kind)?.watch)?.listed ?? false;
  }

  /** Whether the objects of this kind are being kept up to date. */
  isCurrent(kind: string): boolean {
    return cacheOf(this.caches, kind)?.watch.isCurrent ?? false;
  }

  /** Whether a list of this kind has begun to arrive. `has` does not see its objects until it is complete. */
  isListing(kind: string): boolean {
    return Boolean(cacheOf(this.caches, kind)?.watch.arrivedObjects);
  }

  has(kind: string, path: string): boolean {
    return cacheOf(this.caches, kind)?.present(path) !== undefined;
  }

  componentOf(object: ObjectReference): ComponentInfo {
    return componentOf(this.caches, object);
  }

  /** Lists the resources that HPAs scale on. */
  autoscaled(): AutoscaledResource[] | null {
    const entries = this.caches.HorizontalPodAutoscaler.current();
    return entries && entries.flatMap(({ rules }) => rules.map((target) => this.withTopOwner(target)));
  }

  /** Returns the rules of each kind, by namespace. Namespaces without rules are left out. */
  policies(): { [Kind in keyof PolicyRules]: Map<string, PolicyRules[Kind]> | null } {
    const read = <Rule>(cache: KindCache<PolicyEntry<Rule>>): Map<string, Rule[]> | null => {
      const entries = cache.current();
      return entries && byNamespace(entries);
    };
    const vpas = this.vpas();
    return {
      ResourceQuota: read(this.caches.ResourceQuota),
      LimitRange: read(this.caches.LimitRange),
      VerticalPodAutoscaler: vpas && byNamespace(vpas),
      Pod: vpas ? new Map() : this.vpaTargetsFromPods(),
    };
  }

  nodeSizes(): NodeSizes | null {
    const nodes = this.caches.Node.current(({ virtual }) => !virtual);
    const size = (pick: typeof Math.min): ResourceAmounts =>
      eachResource((amount) => {
        const sizes = (nodes ?? []).flatMap(({ allocatable }) => allocatable[amount] || []);
        return sizes.length > 0 ? sizes.reduce((a, b) => pick(a, b)) : null;
      });
    return nodes && { smallest: size(Math.min), largest: size(Math.max) };
  }

  cronJobKeys(): string[] | null {
    return this.caches.CronJob.current()?.map((entry) => controllerComponent('CronJob', entry).key) ?? null;
  }

  private vpas(): PolicyEntry<AutoscaledResource>[] | null {
    const cache = this.caches.VerticalPodAutoscaler;
    // A cluster without the CRD has no VPAs.
    if (cache.watch.error?.kind === 'not-found') return [];
    const entries = cache.current();
    return (
      entries &&
      entries.map((entry) => ({ ...entry, rules: entry.rules.map((target) => this.withTopOwner(target)) }))
    );
  }

  private vpaTargetsFromPods(): Map<string, AutoscaledResource[]> | null {
    const pods = this.caches.Pod.current(({ markedByVpa }) => markedByVpa);
    if (!pods) return null;
    const marked = new Map<string, PolicyEntry<AutoscaledResource>>();
    for (const pod of pods) {
      const { namespace, name } = referenceTo(pod);
      const {
        kind,
        name: workload,
        role,
      } = workloadOf(name, pod, ownerChain(this.caches, namespace, pod.owner));
      const target = { namespace, workloadKind: kind, workload, role, container: null };
      const rules = SIZED_RESOURCES.map((resource) => ({ ...target, resource }));
      marked.set([namespace, kind, workload, role].join('/'), { ...pod, rules });
    }
    return byNamespace([...marked.values()]);
  }

  /** An HPA or VPA may target any object in a chain of owners. This attributes it to the workload at the top. */
  private withTopOwner(target: AutoscaledResource): AutoscaledResource {
    const { namespace, workloadKind: kind, workload: name } = target;
    const chain = ownerChain(this.caches, namespace, { group: null, kind, name });
    const top = chain.at(-1);
    return top
      ? { ...target, workloadKind: top.kind, workload: top.name, role: roleOf(chain, null) }
      : target;
  }
}
