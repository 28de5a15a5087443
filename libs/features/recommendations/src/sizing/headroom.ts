// Computes how far the requests and limits of a pod's containers may change.
import type { LimitRule } from '#core/inventory';
import { exceedsRatio } from './admission.js';
import type { PodEvidence } from '../evidence/evidence.js';
import { podTotal, type NextPod } from './next-pod.js';
import { roundDown, roundUp, settingOf, unitsOf, type RequestAndLimit, type SizedResource } from './units.js';

/** A pod may request this fraction of a node. The rest is left for DaemonSets. */
const SHARE_OF_NODE = 0.9;
const SIDES = ['request', 'limit'] as const;

/** A minimum or maximum in millicores or bytes, with the name of what imposes it. */
export interface Bound {
  units: number;
  source: string;
}

export interface Bounds {
  min: Record<keyof RequestAndLimit, Bound[]>;
  max: Record<keyof RequestAndLimit, Bound[]>;
  /** Returns the lowest requests that the limit-to-request ratios allow with this limit. */
  minRequestFor(limit: number): Bound[];
}

/** How far the total of the pod's requests or limits may still rise (direction 1) or fall (direction -1). */
interface Allowance extends Bound {
  side: keyof RequestAndLimit;
  direction: 1 | -1;
  onTaken?: (units: number) => void;
}

/** How much quota the recommendations so far have used, keyed by namespace, quota, resource and side. */
export type QuotaTaken = Map<string, number>;

/** How much the pod's limit may still rise relative to `ratio` times its request. */
interface RatioAllowance extends Bound {
  ratio: number;
}

const sourceOf = ({ name }: LimitRule): string => `LimitRange ${name}`;

/**
 * The headroom for one resource in one pod. A container's change can use headroom but never adds any, so any subset of
 * the containers' patches fits, in any order.
 */
export class Headroom {
  /** A quota that has no room for the extra pod that a rolling update starts. */
  fullQuota: string | null = null;
  /** The most that one pod can have of a node, if that is known. */
  node: Bound | null = null;
  private readonly allowances: Allowance[] = [];
  private readonly ratios: RatioAllowance[] = [];
  private readonly total: Record<keyof RequestAndLimit, number>;
  /** If an init container determines the pod's total, a change to another container may not affect that total. */
  private readonly hasInit: boolean;

  constructor(
    private readonly resource: SizedResource,
    private readonly pod: PodEvidence,
    next: NextPod,
    private readonly taken: QuotaTaken,
  ) {
    const totalOf = (side: keyof RequestAndLimit): number => podTotal(next.containers, resource, side) ?? 0;
    this.total = { request: totalOf('request'), limit: totalOf('limit') };
    this.hasInit = next.containers.some(({ runsFirst }) => runsFirst);
    for (const rule of pod.policies.limitRules) if (rule.type === 'Pod') this.addPodRule(rule);
    for (const { name, hard, used } of next.quotas) {
      for (const side of SIDES) {
        const max = settingOf(resource, hard)[side];
        if (max !== null)
          this.addQuota(`ResourceQuota ${name}`, side, max - (settingOf(resource, used)[side] ?? 0));
      }
    }
    this.addNode();
  }

  /** Returns the bounds for a container whose current request and limit are `base`. */
  boundsFor(base: RequestAndLimit): Bounds {
    const { resource } = this;
    const rules = this.pod.policies.limitRules.filter(({ type }) => type === 'Container');
    const ofSide = (side: keyof RequestAndLimit, direction: 1 | -1): Bound[] => [
      ...rules.flatMap((rule) => {
        const units = unitsOf(resource, direction > 0 ? rule.max : rule.min);
        return units === null ? [] : { units, source: sourceOf(rule) };
      }),
      ...this.allowances
        .filter((each) => each.side === side && each.direction === direction)
        .map(({ units, source }) => ({ units: (base[side] ?? 0) + direction * units, source })),
    ];
    return {
      min: { request: ofSide('request', -1), limit: ofSide('limit', -1) },
      max: { request: ofSide('request', 1), limit: ofSide('limit', 1) },
      minRequestFor: (limit) => [
        ...rules.flatMap((rule) => {
          const ratio = rule.maxRatio[resource.amount];
          if (!ratio) return [];
          const units = roundUp(limit / ratio, 1);
          return { units: exceedsRatio(limit, units, ratio) ? units + 1 : units, source: sourceOf(rule) };
        }),
        ...this.ratios.map(({ units, ratio, source }) => {
          const lacking = this.counted(limit - (base.limit ?? 0)) - units;
          // With an init container, a higher request may not raise the pod's total, so no request can offset the higher
          // limit.
          const request = this.hasInit && lacking > 0 ? Infinity : (base.request ?? 0) + lacking / ratio;
          return { units: Math.ceil(request), source };
        }),
      ],
    };
  }

  take(base: RequestAndLimit, recommended: RequestAndLimit): void {
    const change = (side: keyof RequestAndLimit): number => (recommended[side] ?? 0) - (base[side] ?? 0);
    for (const allowance of this.allowances) {
      const units = Math.max(0, Math.min(allowance.units, allowance.direction * change(allowance.side)));
      allowance.units -= units;
      allowance.onTaken?.(units);
    }
    for (const allowance of this.ratios)
      allowance.units -= Math.max(
        0,
        this.counted(change('limit')) + allowance.ratio * this.counted(-change('request')),
      );
  }

  /** Returns the part of a change that counts. With an init container, a change that would add headroom is ignored. */
  private counted(change: number): number {
    return this.hasInit ? Math.max(0, change) : change;
  }

  private addPodRule(rule: LimitRule): void {
    const { resource, total } = this;
    const [min, max, source] = [unitsOf(resource, rule.min), unitsOf(resource, rule.max), sourceOf(rule)];
    for (const side of SIDES) {
      if (min !== null) this.allowances.push({ side, direction: -1, units: total[side] - min, source });
      if (max !== null) this.allowances.push({ side, direction: 1, units: max - total[side], source });
    }
    const ratio = rule.maxRatio[resource.amount];
    if (!ratio) return;
    // Staying one unit below the ratio avoids rounding errors in the API server.
    const units = Math.max(0, roundDown(ratio * total.request - total.limit - 1, 1));
    this.ratios.push({ ratio, units, source });
  }

  private addQuota(source: string, side: keyof RequestAndLimit, left: number): void {
    const { workload, controllerKind, containers } = this.pod;
    const replicas = Math.ceil(Math.max(1, ...containers.map((container) => container.replicas)));
    // Other controllers start a new pod before they delete an old one.
    const surge = controllerKind === 'StatefulSet' || controllerKind === 'DaemonSet' ? 0 : this.total[side];
    if (surge > 0 && left < surge) this.fullQuota = source;
    const key = [workload.namespace, source, this.resource.name, side].join('/');
    const taken = (): number => this.taken.get(key) ?? 0;
    this.allowances.push({
      side,
      direction: 1,
      units: Math.max(0, Math.floor((left - taken() - surge) / replicas)),
      source,
      onTaken: (units) => this.taken.set(key, taken() + units * replicas),
    });
  }

  private addNode(): void {
    const { resource, pod } = this;
    const onEveryNode = pod.controllerKind === 'DaemonSet';
    const size = unitsOf(resource, pod.policies.nodeSizes?.[onEveryNode ? 'smallest' : 'largest']);
    const used = pod.containers.map(
      ({ cpuCores, peakBytes }) => (resource.name === 'cpu' ? cpuCores : peakBytes) ?? 0,
    );
    const demand = Math.max(this.total.request, onEveryNode ? 0 : Math.max(...used) * resource.scale);
    // A pod that has requested or used more than this size must run on other nodes, such as those that a node
    // autoscaler adds.
    if (size === null || demand > size) return;
    const source = `the ${onEveryNode ? 'smallest' : 'largest'} node`;
    this.node = { units: Math.floor(size * SHARE_OF_NODE), source };
    const units = Math.max(0, this.node.units - this.total.request);
    this.allowances.push({ side: 'request', direction: 1, units, source });
  }
}
