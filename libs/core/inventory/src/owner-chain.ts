import type { WorkloadFacts } from '#core/processing';
import {
  isBatchKind,
  isOfKind,
  jobLabel,
  kinds,
  MAX_OWNER_LINKS,
  recurringJobName,
  runName,
  type Owner,
} from '#platform/kubernetes';
import { cacheOf, findEntry, type Caches } from './caches.js';
import type { PodEntry } from './entries.js';
import type { OwnerLink } from './object-entry.js';
import { roleOf } from './pod-role.js';

/** Returns the first owner, that owner's owner and so on, as far as the inventory can follow them. */
export function ownerChain(caches: Caches, namespace: string, first: Owner | null): OwnerLink[] {
  const chain: OwnerLink[] = [];
  // A Node owns its static pods, but it is not a workload.
  for (let owner = first; owner && !isOfKind(owner, kinds.Node) && chain.length < MAX_OWNER_LINKS;) {
    const kind = cacheOf(caches, owner.kind)?.kind;
    const entry: OwnerLink['entry'] =
      kind?.namespaced && isOfKind(owner, kind)
        ? (findEntry(caches, owner.kind, `${namespace}/${owner.name}`) ?? 'missing')
        : 'unwatched';
    chain.push({ entry, ...owner });
    owner = typeof entry === 'string' ? null : entry.owner;
  }
  return chain;
}

/**
 * If the top of a chain is a run of a batch job, returns the job's name, which is the run's own name for a one-off
 * job. Returns null for a long-running workload.
 */
function jobName({ kind, name, entry }: OwnerLink, pod: PodEntry): string | null {
  const isCustom = entry === 'unwatched';
  if (!isCustom && kind !== 'Job' && kind !== 'Pod') return null;
  const object = typeof entry === 'string' ? null : entry;
  if (!pod.runsToCompletion && !isBatchKind(kind) && !jobLabel(pod.labels)) return null;
  const labels = { ...pod.labels, ...object?.labels };
  return recurringJobName({ kind, name, labels, generateName: object?.generateName });
}

/**
 * A pod's workload is the top of its chain of owners, or else the pod itself. All runs of a recurring job share one
 * workload.
 */
export function workloadOf(podName: string, pod: PodEntry, chain: readonly OwnerLink[]): WorkloadFacts {
  const top = chain.at(-1) ?? { group: '', kind: 'Pod', name: podName, entry: pod };
  const job = jobName(top, pod);
  // If the top owner creates a Job for each run, as KEDA's ScaledJob does, the run is that Job.
  const run = job === top.name ? (chain.find((link) => isOfKind(link, kinds.Job)) ?? top) : top;
  return {
    kind: top.kind,
    name: job ?? top.name,
    certain: top.entry !== 'missing',
    role: roleOf(chain, pod.ownRole),
    run: job === null ? null : runName({ name: run.name, labels: pod.labels }),
  };
}
