import { conditionOf, type V1Pod } from '#platform/kubernetes';

/** The reason that a container reports while it waits for an init container. */
const WAITING_FOR_INIT = 'PodInitializing';

const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(': ');

/** Explains why a pod is Pending: it is not scheduled, or else its first container that cannot start. */
export function pendingReason(pod: V1Pod): string | null {
  const { phase, reason, message, initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  if (phase !== 'Pending') return null;
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False') return joined(scheduled.reason ?? 'Unschedulable', scheduled.message);
  if (!pod.spec?.nodeName) return 'No scheduler has placed it yet.';

  for (const { name, state } of [...initContainerStatuses, ...containerStatuses]) {
    const { waiting, terminated } = state ?? {};
    if (waiting?.reason && waiting.reason !== WAITING_FOR_INIT) {
      return joined(`Container ${name}`, waiting.reason, waiting.message);
    }
    if (terminated?.exitCode) return `Container ${name} exited with code ${terminated.exitCode}.`;
  }
  const initialized = conditionOf(pod, 'Initialized');
  if (initialized?.status === 'False') return joined(initialized.reason, initialized.message) || null;
  return joined(reason, message) || 'Its node has not started it yet.';
}
