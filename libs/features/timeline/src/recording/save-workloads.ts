import { isDeepStrictEqual } from 'node:util';
import { Any, type EntityManager } from 'typeorm';
import type { ClusterSpecs } from '#core/inventory';
import type { ComponentInfo } from '#core/processing';
import { ChangeKind } from '../change-kind.js';
import { WorkloadSpec } from '../specs/entities.js';
import type { NewChange } from '../storage/merge-changes.js';
import type { NewRollout } from '../storage/merge-rollouts.js';
import { TimelineWriter } from '../storage/timeline-writer.js';
import { hasScaledTo, type Hpa } from './hpa-scalings.js';
import { isSame, since } from './pending-versions.js';
import { templateChange, type WorkloadState, type WorkloadVersion } from './workload-version.js';

interface Context {
  clusterId: number;
  specs: ClusterSpecs;
  /** The HPAs by the key of their target. */
  hpas: ReadonlyMap<string, Hpa[]>;
  now: number;
}

function scaling(
  subject: ComponentInfo,
  before: WorkloadState | undefined,
  { replicas, at, scaledByKeda }: WorkloadVersion,
  hpas: readonly Hpa[],
): NewChange | null {
  if (!before || before.replicas === null || replicas === null || before.replicas === replicas) return null;
  const hpa = hpas.find((each) => hasScaledTo(each, replicas, at, before.at))?.name;
  const by = hpa ? ` by HPA ${hpa}` : scaledByKeda ? ' by KEDA' : '';
  const autoscaler = hpa ?? (scaledByKeda ? 'KEDA' : undefined);
  return {
    kind: ChangeKind.SCALE,
    subject,
    at,
    summary: `Scaled from ${before.replicas} to ${replicas}${by}`,
    details: { replicasBefore: before.replicas, replicasAfter: replicas, autoscaler },
  };
}

/**
 * Compares each version of a workload with the one before, beginning with the stored one, and saves the differences.
 * A workload's first version is not a change.
 */
export async function saveWorkloads(
  transaction: EntityManager,
  { clusterId, specs, hpas, now }: Context,
  workloads: readonly [string, WorkloadVersion[]][],
): Promise<void> {
  const writer = new TimelineWriter(transaction, clusterId);
  const keys = workloads.map(([key]) => key);
  const storedStates = await writer.states<WorkloadState>(keys);
  const found = await transaction.findBy(WorkloadSpec, { clusterId, key: Any(keys) });
  const storedSpecs = new Map(
    found.map(({ key, containers, quotaScope }) => [key, { containers, quotaScope }]),
  );

  const states = new Map<string, WorkloadState>();
  const [newSpecs, rollouts, scalings] = [[], [], []] as [Partial<WorkloadSpec>[], NewRollout[], NewChange[]];
  for (const [key, versions] of workloads) {
    const [storedState, storedSpec] = [storedStates.get(key), storedSpecs.get(key)];
    let before = { state: storedState, containers: storedSpec?.containers ?? storedState?.containers };
    for (const version of since(storedState, versions)) {
      const { controller, spec, replicaSet, scaledByKeda, ...state } = version;
      const subject = specs.componentOf(controller);
      if (subject.key !== key) state.ownerKey = subject.key;
      const after = { state, containers: spec?.containers ?? state.containers };
      const change = templateChange(before, after);
      if (change) rollouts.push({ ...change, subject, at: new Date(state.at) });
      const ownHpas = hpas.get(key) ?? hpas.get(subject.key) ?? [];
      const scaled = scaling(subject, before.state, version, ownHpas);
      if (scaled) scalings.push(scaled);
      before = after;
    }
    const { spec, at = now } = versions.at(-1) ?? {};
    if (spec && !isDeepStrictEqual(spec, storedSpec))
      newSpecs.push({ ...spec, clusterId, key, changedAt: new Date(at) });
    if (before.state && !isSame(before.state, storedState)) states.set(key, before.state);
  }

  await writer.saveStates(states);
  await writer.addChanges(scalings, now);
  await writer.addRollouts(rollouts, now);
  if (newSpecs.length > 0) await transaction.upsert(WorkloadSpec, newSpecs, ['clusterId', 'key']);
}
