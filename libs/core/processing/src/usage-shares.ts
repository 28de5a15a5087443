// A usage share is the total of the pods of one workload, or of the PVCs of one namespace, that have the same labels.
// Its key is a hash of those labels, so a change of labels begins a new share and leaves past usage where it was.
// Pods have a share for each node class that they run on, and its key ends with the id of that class.
import { sumBy } from 'es-toolkit';
import type { TimeSlice } from '#platform/common';
import { isGeneratedLabel, selectableLabels, type LabelSources } from '#platform/kubernetes';
import type { PvcFacts } from './facts.js';
import { fieldValue, unknownValues, type Resource, type StoredField, type Values } from './fields.js';
import { hashOf } from './hash.js';
import { cpu, gpu, memory, network, storage } from './resources/index.js';
import { derivedRow, USAGE_SHARE, type Labels, type Sample, type ComponentInfo } from './sample.js';
import { isOneOff, namespaceComponent } from './components.js';
import { ShareKind } from './share-kind.js';
import { addKnown } from './total.js';

/** The stored fields that a share of pods has, in the order of its sums. */
const POD_FIELDS = [
  { resource: cpu, names: ['usageCores', 'requestCores'] },
  { resource: memory, names: ['workingSetBytes', 'requestBytes'] },
  { resource: network, names: ['transmitBytesPerSecond'] },
  { resource: gpu, names: ['requestGpus'] },
].map(({ resource, names }, position, all) => ({
  resource,
  offset: sumBy(all.slice(0, position), (earlier) => earlier.names.length),
  indexes: names.map((name) => resource.storedField(name).index),
}));
const NO_POD_SUMS = unknownValues(sumBy(POD_FIELDS, ({ indexes }) => indexes.length));
const { claimBytes } = storage.indexes('claimBytes');
const PVC_FIELDS = [{ resource: storage, offset: 0, indexes: [claimBytes] }];
const { requestCores } = cpu.indexes('requestCores');

/** Whether shares of pods store this field. */
export const hasShareOf = (resource: Resource, { index }: StoredField): boolean =>
  POD_FIELDS.some((fields) => fields.resource === resource && fields.indexes.includes(index));

/** Generated labels, and those that only repeat the name of a run, would multiply the shares. */
function shareLabels(sources: LabelSources, runName: string | null = null): Labels {
  const lasting = (labels: Labels | null | undefined): Labels =>
    Object.fromEntries(
      Object.entries(labels ?? {}).filter(([key, value]) => !isGeneratedLabel(key) && value !== runName),
    );
  const { workload, own, namespace } = sources;
  return selectableLabels({ workload: lasting(workload), own: lasting(own), namespace: lasting(namespace) });
}

type Share = ComponentInfo<typeof USAGE_SHARE>;
type ShareIdentity = Partial<Pick<ComponentInfo, 'namespace' | 'workloadKind' | 'workload' | 'labels'>>;

function shareComponent(
  kind: string,
  { namespace = null, workloadKind = null, workload = null, labels = {} }: ShareIdentity,
): Share {
  return {
    ...namespaceComponent(''),
    key: `usage/${hashOf([kind, namespace, workloadKind, workload, labels], 22)}`,
    level: USAGE_SHARE,
    name: kind,
    namespace,
    workloadKind,
    workload,
    labels,
  };
}

const MARKER = shareComponent(ShareKind.MARKER, {});

const onNodeClass = (share: Share, classId: string): Share => ({ ...share, key: `${share.key}@${classId}` });

const NODES = shareComponent(ShareKind.NODES, {});

export const nodeClassComponent = (id: string, labels: Labels): Share => ({
  ...onNodeClass(NODES, id),
  labels,
});

/** Returns the id of the node class that a share of pods ran on, or that a share of nodes is. Null for other shares. */
export function nodeClassIdOf({ key }: Pick<ComponentInfo, 'key'>): string | null {
  const at = key.indexOf('@');
  return at < 0 ? null : key.slice(at + 1);
}

interface KnownShare {
  inputs: readonly unknown[];
  share: Share;
  byClass: Map<string, Share>;
}

/** Node classes come and go, and a DaemonSet's pods run on them all. */
const MAX_KNOWN_CLASSES = 1000;

/**
 * Caches shares by PVC, or by the labels object that replicas have in common, so that unchanged labels are not merged
 * and hashed again.
 */
const knownShares = new WeakMap<object, KnownShare>();

function cachedShare(member: object, inputs: readonly unknown[], make: () => Share): KnownShare {
  let known = knownShares.get(member);
  if (known?.inputs.every((input, index) => input === inputs[index])) return known;
  knownShares.set(member, (known = { inputs, share: make(), byClass: new Map() }));
  return known;
}

function cachedOnClass({ share, byClass }: KnownShare, classId: string): Share {
  let known = byClass.get(classId);
  if (known) return known;
  if (byClass.size >= MAX_KNOWN_CLASSES) byClass.clear();
  byClass.set(classId, (known = onNodeClass(share, classId)));
  return known;
}

/** The pods of one workload that have the same labels of their own and run on similar nodes, with their sums. */
export class SimilarPods {
  readonly sums: Values = NO_POD_SUMS.slice();

  constructor(
    /** Any one of the pods. */
    readonly pod: ComponentInfo,
    readonly virtual: boolean,
  ) {}

  add(resourceName: string, values: Values): void {
    for (const { resource, offset, indexes } of POD_FIELDS) {
      if (resource.name !== resourceName) continue;
      let position = offset;
      for (const index of indexes) addKnown(this.sums, position++, fieldValue(values, index));
    }
  }
}

/** Gathers the shares of one round. */
export class UsageShares {
  private readonly shares = new Map<string, { component: Share; sums: Values }>();

  /** For a pod in a job's run, `workloadLabels` are those of the run. */
  addPods(
    { pod, virtual, sums }: SimilarPods,
    classId: string,
    workloadLabels: Labels | null,
    namespaceLabels: Labels | null,
  ): void {
    const { namespace, workloadKind, workload, run } = pod;
    const inputs = [workloadLabels, namespaceLabels, namespace, workloadKind, workload, run, virtual];
    const known = cachedShare(pod.labels ?? pod, inputs, () => {
      const sources = { workload: workloadLabels, own: pod.labels, namespace: namespaceLabels };
      return shareComponent(virtual ? ShareKind.VIRTUAL_PODS : ShareKind.PODS, {
        namespace,
        ...(!isOneOff(pod) && { workloadKind, workload }),
        labels: shareLabels(sources, run === workload ? null : run),
      });
    });
    this.add(cachedOnClass(known, classId), sums);
  }

  addPvc(pvc: PvcFacts, namespaceLabels: Labels | null): void {
    const { share } = cachedShare(pvc, [namespaceLabels], () =>
      shareComponent(ShareKind.CLAIMS, {
        namespace: pvc.namespace,
        labels: shareLabels({ own: pvc.labels, namespace: namespaceLabels }),
      }),
    );
    this.add(share, unknownValues(1).fill(pvc.bytes));
  }

  async appendTo({ components, rows }: Sample, timeSlice: TimeSlice): Promise<void> {
    const marker = derivedRow(MARKER, cpu.unknown());
    marker.values[requestCores] = 0;
    components.push(MARKER);
    rows.cpu.push(marker);
    await timeSlice.forEach(this.shares.values(), ({ component, sums }) => {
      components.push(component);
      const fields = component.name === ShareKind.CLAIMS ? PVC_FIELDS : POD_FIELDS;
      for (const { resource, offset, indexes } of fields) {
        if (resource === gpu && Number.isNaN(fieldValue(sums, offset))) continue;
        const values = resource.unknown();
        let position = offset;
        for (const index of indexes) values[index] = fieldValue(sums, position++);
        rows[resource.name].push(derivedRow(component, values));
      }
    });
  }

  private add(component: Share, terms: Values): void {
    const known = this.shares.get(component.key);
    if (!known) this.shares.set(component.key, { component, sums: terms });
    else for (const [index, term] of terms.entries()) addKnown(known.sums, index, term);
  }
}
