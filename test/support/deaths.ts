// Pods, nodes and events as a kubelet leaves them after a death.
import { node, pod } from './objects.js';

export const stamp = (time) => new Date(time).toISOString().replace('.000', '');

/** The state of a run that ended at `at`, ten seconds after it started. */
export function ended(at, exitCode = 1, rest = {}) {
  const reason = exitCode === 0 ? 'Completed' : 'Error';
  const times = { startedAt: stamp(at - 10_000), finishedAt: stamp(at) };
  return { terminated: { exitCode, reason, containerID: `containerd://${at}`, ...times, ...rest } };
}

export const oomKilled = (at) => ended(at, 137, { reason: 'OOMKilled' });
export const RUNNING = { running: {} };
export const BACKING_OFF = { waiting: { reason: 'CrashLoopBackOff' } };

/** A pod whose container `main` has these states. `container`, `metadata` and `status` add to those parts. */
export function podWith(
  name,
  { state = RUNNING, lastState = {}, container, metadata, status, ...options } = {},
) {
  const object = pod(name, options);
  Object.assign(object.spec.containers[0], container);
  Object.assign(object.metadata, metadata);
  Object.assign(
    object.status,
    { containerStatuses: [{ name: 'main', restartCount: 0, state, lastState }] },
    status,
  );
  return object;
}

let events = 0;

export function podEvent(name, at, reason, message, rest = {}) {
  const fieldPath = reason === 'Evicted' ? undefined : 'spec.containers{main}';
  return {
    kind: 'Event',
    metadata: { name: `${name}.${events++}`, namespace: 'shop' },
    involvedObject: { kind: 'Pod', namespace: 'shop', name, uid: `uid-${name}`, fieldPath },
    source: { component: 'kubelet' },
    type: 'Warning',
    firstTimestamp: stamp(at),
    lastTimestamp: stamp(at),
    reason,
    message,
    ...rest,
  };
}

export function nodeWith(name, status, since, { reason, message, metadata, spec } = {}) {
  const object = { ...node(name), spec };
  Object.assign(object.metadata, metadata);
  object.status.conditions = [{ type: 'Ready', status, reason, message, lastTransitionTime: stamp(since) }];
  return object;
}
