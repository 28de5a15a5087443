// Sizes all the containers of one pod together, so that the patched pod is admitted and keeps its QoS class.
import { whyPodIsRefused } from './admission.js';
import type { ContainerEvidence, PodEvidence } from '../evidence/evidence.js';
import { fit, type FittedValues, type QosRelation } from './fit.js';
import { hasSeenFullDay, historySentences, whyHistoryIsTooShort } from './required-history.js';
import { managerOf } from './managed-by.js';
import { cpuNeed, memoryNeed, type Need, type SizingOptions } from './needs.js';
import { nextPod, type NextPod, type PodContainer } from './next-pod.js';
import { risksOf, type Risk } from './risks.js';
import { Headroom, type Bounds, type QuotaTaken } from './headroom.js';
import { isThrottled, throttlingSentences } from './throttling.js';
import { CPU, requestEqualsLimit, MEMORY, RESOURCES, settingOf, type SizedResource } from './units.js';

type Name = SizedResource['name'];

/** The recommended requests and limits for one container, with the reason for them. */
export interface ContainerSizing {
  pod: PodEvidence;
  evidence: ContainerEvidence;
  /** A resource that has no recommendation is absent. */
  settings: Partial<Record<Name, FittedValues>>;
  hasPatch: boolean;
  reason: string;
  risks: Risk[];
}

const MIXED =
  'No recommendation: its pods differ from each other, and no controller, label or name says which are replicas.';

const UNREADABLE: Record<PodEvidence['policies']['unreadable'][number], string> = {
  HorizontalPodAutoscaler:
    'HorizontalPodAutoscalers could not be read: check that none scales this workload by utilization.',
  VerticalPodAutoscaler:
    'VerticalPodAutoscalers could not be read: only pod annotations show that none controls this workload.',
  ResourceQuota: 'ResourceQuotas could not be read: check that they leave room for any increase.',
  LimitRange: 'LimitRanges could not be read: check their minimum, maximum and ratio.',
};

/** Sizes the containers of one pod, one after another, within the headroom that they share. */
class PodSizer {
  private readonly next: NextPod;
  private readonly headroom: Record<Name, Headroom>;
  /** The resources that are set at the pod level, for all containers together. */
  private readonly pooled: readonly string[];

  constructor(
    private readonly pod: PodEvidence,
    private readonly policy: SizingOptions,
    taken: QuotaTaken,
  ) {
    this.next = nextPod(pod);
    this.headroom = {
      cpu: new Headroom(CPU, pod, this.next, taken),
      memory: new Headroom(MEMORY, pod, this.next, taken),
    };
    this.pooled = pod.template?.[0]?.pooled ?? [];
  }

  size(evidence: ContainerEvidence): ContainerSizing {
    const { pod, policy } = this;
    const base = this.next.containers.find(({ name }) => name === evidence.container);
    const tooLittleHistory = whyHistoryIsTooShort(pod, evidence);
    if (pod.mixed || tooLittleHistory !== null || !base) {
      // One pod's usage cannot be compared with the limit of another pod that does different work.
      const known = pod.mixed ? { ...evidence, peakBytes: null, throttling: [] } : evidence;
      return {
        pod,
        evidence,
        settings: {},
        hasPatch: false,
        reason: [tooLittleHistory ?? MIXED, ...throttlingSentences(pod, known)].join(' '),
        risks: risksOf(known, {}, policy),
      };
    }

    const needs = { cpu: this.needOf(CPU, evidence, base), memory: this.needOf(MEMORY, evidence, base) };
    const settings = this.fitted(evidence, base, needs);
    const hasRecommendation = Object.keys(settings).length > 0;
    const noPatchReason = hasRecommendation ? this.whyNoPatch(evidence, base, settings) : null;
    const sentences = [
      ...historySentences(pod, evidence),
      ...throttlingSentences(pod, evidence),
      ...RESOURCES.flatMap(({ name, label }) => {
        const need = needs[name];
        return typeof need === 'string'
          ? `No recommendation for ${label}: ${need}.`
          : [...need.sentences, ...(settings[name]?.sentences ?? [])];
      }),
      ...(hasRecommendation ? this.cautions(noPatchReason) : []),
    ];
    return {
      pod,
      evidence,
      settings,
      hasPatch: hasRecommendation && noPatchReason === null,
      reason: sentences.join(' '),
      risks: risksOf(evidence, settings, policy),
    };
  }

  /** Returns what the container needs, or a clause that says why this resource gets no recommendation. */
  private needOf({ name }: SizedResource, evidence: ContainerEvidence, base: PodContainer): Need | string {
    if (evidence.setByVpa.includes(name)) return 'a VerticalPodAutoscaler controls it';
    const guaranteed = this.next.qosClass === 'Guaranteed';
    const isScaled = evidence.scaledByHpa.includes(name);
    // Utilization is relative to the request, so a limit that throttles can still change, unless the two must be equal.
    const mayChangeLimit =
      name === 'cpu' && isThrottled(evidence) && !guaranteed && base.cpu.request !== null;
    if (isScaled && !mayChangeLimit)
      return 'a HorizontalPodAutoscaler scales on its utilization, which a new request would change';
    if (this.pooled.includes(name)) return 'the pod sets it for all its containers together';
    const used = name === 'cpu' ? evidence.cpuCores : evidence.peakBytes;
    if (used === null) return 'it was not measured';
    const context = { base: base[name], guaranteed, mayLower: hasSeenFullDay(this.pod, evidence) };
    if (name === 'memory') return memoryNeed(evidence, used, this.policy, context);
    return cpuNeed(evidence, used, this.policy, {
      ...context,
      whyLimitIsKept: this.whyCpuLimitIsKept(evidence),
      fixedRequest: isScaled ? base.cpu.request : null,
    });
  }

  private boundsOf(name: Name, evidence: ContainerEvidence, base: PodContainer): Bounds {
    const { node } = this.headroom[name];
    const bounds = this.headroom[name].boundsFor(base[name]);
    // Only throttling raises a limit far above the request, or changes a resource that an HPA scales on.
    if (name === 'cpu' && isThrottled(evidence)) {
      if (node) bounds.max.limit.push(node);
      if (evidence.scaledByHpa.includes(name))
        bounds.max.request.push({ units: base.cpu.request ?? 0, source: 'its HorizontalPodAutoscaler' });
    }
    return bounds;
  }

  private whyCpuLimitIsKept({ inTemplate }: ContainerEvidence): string | null {
    const { limitRules, unreadable } = this.pod.policies;
    const quota = this.next.quotas.find(({ hard }) => hard.limits.cpuCores !== null);
    if (quota) return `ResourceQuota ${quota.name} requires one`;
    // The API server also compares a pod's minimum with the sum of the remaining limits.
    const rule = limitRules.find(({ type, min, max, maxRatio, defaults }) =>
      [max, maxRatio, type === 'Pod' ? min : defaults.limits].some(({ cpuCores }) => cpuCores !== null),
    );
    if (rule) return `LimitRange ${rule.name} sets or constrains one`;
    if (unreadable.includes('ResourceQuota') || unreadable.includes('LimitRange'))
      return 'a ResourceQuota or LimitRange may require one';
    return inTemplate && settingOf(CPU, inTemplate).limit === null
      ? 'its pods are given one that the template lacks'
      : null;
  }

  /**
   * Fits each need to its bounds without changing the QoS class. If the container's request differs from its limit, it
   * still does so afterwards for at least one resource, so that the pod does not become Guaranteed.
   */
  private fitted(
    evidence: ContainerEvidence,
    base: PodContainer,
    needs: Record<Name, Need | string>,
  ): ContainerSizing['settings'] {
    const guaranteed = this.next.qosClass === 'Guaranteed';
    const [first, last] = requestEqualsLimit(base.memory) ? [MEMORY, CPU] : [CPU, MEMORY];
    const settings: ContainerSizing['settings'] = {};
    for (const resource of [first, last]) {
      const { name } = resource;
      const need = needs[name];
      if (typeof need === 'string') continue;
      const mustDiffer =
        resource === last &&
        !requestEqualsLimit(base[name]) &&
        requestEqualsLimit(settings[first.name] ?? base[first.name]);
      const relation: QosRelation = guaranteed ? 'equal' : mustDiffer ? 'different' : 'any';
      const fitted = fit(resource, base[name], need, this.boundsOf(name, evidence, base), relation);
      this.headroom[name].take(base[name], fitted);
      settings[name] = fitted;
    }
    return settings;
  }

  /** Returns why no patch can be offered, as a clause, or null if one can. */
  private whyNoPatch(
    { inTemplate }: ContainerEvidence,
    base: PodContainer,
    settings: ContainerSizing['settings'],
  ): string | null {
    const { workload, controllerKind, template, policies } = this.pod;
    const owner = `${workload.workloadKind ?? ''} ${workload.name}`;
    if (controllerKind !== workload.workloadKind)
      return `its ${controllerKind} is owned by ${owner}, whose operator would revert a patch, so set the values there`;
    if (!template) return `kubetide has not read the pod template of ${owner}`;
    if (!inTemplate) return 'the container is injected, and is not in the pod template';
    const exceeded = settings.cpu?.exceeds ?? settings.memory?.exceeds;
    if (exceeded) return `new pods would not fit ${exceeded}`;
    const refusal = whyPodIsRefused(
      this.next.containers.map((container) => (container === base ? { ...base, ...settings } : container)),
      RESOURCES.filter(({ name }) => !this.pooled.includes(name)),
      { limitRules: policies.limitRules, quotas: this.next.quotas },
    );
    return refusal && `new pods would be refused, since ${refusal}`;
  }

  private cautions(noPatchReason: string | null): string[] {
    const manager = managerOf(this.pod);
    const full = this.headroom.cpu.fullQuota ?? this.headroom.memory.fullQuota;
    return [
      this.next.qosClass === 'Guaranteed' && 'Requests equal limits, so that the pod stays Guaranteed.',
      this.next.qosClass === 'BestEffort' &&
        'With requests, the pod becomes Burstable and no longer BestEffort.',
      ...this.pod.policies.unreadable.map((kind) => UNREADABLE[kind]),
      full !== null &&
        `${full} has no room for one more of its present pods, so an old pod may have to stop before a new one can start.`,
      noPatchReason !== null && `There is no patch: ${noPatchReason}.`,
      noPatchReason === null &&
        manager !== null &&
        `It is managed by ${manager}, which may revert a patch: change its source.`,
    ].filter((sentence) => sentence !== false);
  }
}

/** Sizes a pod's containers in name order, which decides which of them gets the remaining headroom. */
export function sizeContainers(
  pod: PodEvidence,
  policy: SizingOptions,
  taken: QuotaTaken,
): ContainerSizing[] {
  const sizer = new PodSizer(pod, policy, taken);
  return pod.containers
    .toSorted((a, b) => (a.container < b.container ? -1 : 1))
    .map((evidence) => sizer.size(evidence));
}
