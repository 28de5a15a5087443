import { chunk } from 'es-toolkit';
import type { SpecReport } from '#core/collection';
import { containersOf, podTemplateOf, quotaScopeOf, type ObjectEntry } from '#core/inventory';
import { records } from '#platform/common';
import type { KubernetesObject } from '#platform/kubernetes';
import type { CredentialCipher } from '#platform/secrets';
import { ArgoRevisions } from './argo-revisions.js';
import type { HpaScalings } from './hpa-scalings.js';
import { PendingVersions } from './pending-versions.js';
import { saveWorkloads } from './save-workloads.js';
import { digestsOf } from './template-digests.js';
import type { Tracker } from './tracker.js';
import { keyOf, type WorkloadVersion } from './workload-version.js';

const CONTROLLER_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob'];
const WORKLOADS_PER_COMMIT = 500;
/** A newer version waits for the next round, if its HPA's status or its first pod may not have arrived yet. */
const SETTLE_MS = 3000;

/** KEDA scales to and from zero by itself, without its HPA. */
const isScaledByKeda = ({ metadata }: KubernetesObject): boolean =>
  records(metadata?.managedFields).some(
    ({ manager, subresource }) => subresource === 'scale' && manager?.startsWith('keda'),
  );

/** Tracks the pod templates and replicas of workloads, for rollouts and scaling. */
export class WorkloadTracker implements Tracker {
  private readonly pending = new PendingVersions<WorkloadVersion>();
  private readonly argo = new ArgoRevisions();
  private readonly keyId: string;
  private hasStoredReplicaSets = false;

  constructor(
    private readonly hpas: HpaScalings,
    private readonly cipher: CredentialCipher,
    private readonly now: () => number,
  ) {
    this.keyId = cipher.digest('');
  }

  changed(object: KubernetesObject): void {
    const { kind = '' } = object;
    if (kind === 'Pod') this.argo.notePod(object);
    else if (kind === 'ReplicaSet') this.noteReplicaSet(object);
    else if (CONTROLLER_KINDS.includes(kind)) this.noteController(kind, object);
  }

  removed(kind: string, { path, owner }: ObjectEntry): void {
    const [namespace = '', name = ''] = path.split('/');
    if (CONTROLLER_KINDS.includes(kind)) this.pending.forget(keyOf({ group: null, kind, namespace, name }));
    if (kind !== 'ReplicaSet') return;
    this.argo.forget(path);
    if (owner?.kind === 'Rollout') this.pending.forget(keyOf({ ...owner, namespace }));
  }

  async store({ clusterId, specs, write }: SpecReport): Promise<void> {
    const hasReplicaSets = specs.hasListed('ReplicaSet');
    const all = this.pending.entries();
    const hpas = all.length > 0 ? this.hpas.byTarget() : new Map<string, never>();
    const isReady = (key: string, { at, replicaSet }: WorkloadVersion): boolean => {
      if (replicaSet && !hasReplicaSets) return false;
      const mayLackDetails = hpas.has(key) || (replicaSet && !this.argo.containersOf(replicaSet));
      return !mayLackDetails || !this.hasStoredReplicaSets || Math.abs(this.now() - at) >= SETTLE_MS;
    };
    const ready = all.filter(([key, versions]) => versions.every((version) => isReady(key, version)));
    for (const some of chunk(ready, WORKLOADS_PER_COMMIT)) {
      for (const version of some.flatMap(([, versions]) => versions))
        if (version.replicaSet) version.containers = this.argo.containersOf(version.replicaSet);
      await write((transaction) =>
        saveWorkloads(transaction, { clusterId, specs, hpas, now: this.now() }, some),
      );
      this.pending.remove(some);
    }
    this.hasStoredReplicaSets = hasReplicaSets;
  }

  private noteController(kind: string, object: KubernetesObject & { spec?: { replicas?: number } }): void {
    const { namespace = '', name = '', uid = null, generation = null } = object.metadata ?? {};
    const controller = { group: null, kind, namespace, name };
    const key = keyOf(controller);
    const template = podTemplateOf(object);
    const { replicas = null } = object.spec ?? {};
    if (!template || !this.pending.isNew(key, [uid, generation, replicas, template])) return;
    this.pending.add(key, {
      ...this.sighting(object),
      controller,
      uid,
      generation,
      replicas: Number.isInteger(replicas) ? replicas : null,
      // The key is hashed too, so that the digests do not show which workloads share a value.
      digests: digestsOf(template, (text) => this.cipher.digest(key + text)),
      spec: { containers: containersOf(template), quotaScope: quotaScopeOf(template) },
      scaledByKeda: isScaledByKeda(object),
    });
  }

  private noteReplicaSet(object: KubernetesObject): void {
    const revision = this.argo.revisionOf(object);
    if (!revision) return;
    const key = keyOf(revision.controller);
    if (!this.pending.isNew(key, revision)) return;
    // The first list shows old revisions too, and they are not changes.
    this.pending.add(
      key,
      { ...this.sighting(object), ...revision },
      this.hasStoredReplicaSets ? undefined : 1,
    );
  }

  private sighting({ metadata }: KubernetesObject) {
    return { at: this.now(), resourceVersion: metadata?.resourceVersion ?? null, keyId: this.keyId };
  }
}
