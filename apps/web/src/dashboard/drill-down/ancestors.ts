import type { Identity } from '../history/identity.js';
import type { Subject } from '../navigation/paths.js';

/** What is above a subject in its cluster, outermost first. */
export function ancestorsOf(
  subject: Subject,
  component: Identity | undefined,
): (Subject & { name: string })[] {
  if (subject.level === 'CLUSTER' || subject.level === 'NODE' || subject.level === 'NAMESPACE') return [];
  const { clusterId, namespace } = subject;
  const ancestors: (Subject & { name: string })[] = [{ clusterId, level: 'NAMESPACE', name: namespace }];
  if (subject.level === 'WORKLOAD' || subject.level === 'CLAIM') return ancestors;

  const { workload, workloadKind: kind } = component ?? {};
  // A bare pod is its own workload, which is no step up.
  if (workload && kind && kind !== 'Pod')
    ancestors.push({ clusterId, level: 'WORKLOAD', namespace, kind, name: workload });
  if (subject.level === 'CONTAINER') {
    // The pod of a container that has gone may have passed its name on.
    const id = component?.alive ? undefined : (component?.podId ?? undefined);
    ancestors.push({ clusterId, level: 'POD', namespace, name: subject.pod, id });
  }
  return ancestors;
}
