// Pods and controllers with the parts of their status that status history reads.
import { object, pod } from './objects.js';

const containerStatus = (name, restartCount, state) => ({
  name,
  restartCount,
  state,
  ready: 'running' in state,
  started: 'running' in state,
});

/** `waiting` is why the container `main` is not running. `init` and `sidecar` are those containers' restart counts. */
export function podWithStatus(name, options = {}) {
  const { restarts = 0, waiting, init, sidecar, phase = 'Running', startedAt, node = 'a' } = options;
  const completed = { terminated: { exitCode: 0, reason: 'Completed' } };
  const state =
    phase === 'Succeeded' ? completed : waiting ? { waiting: { reason: waiting } } : { running: {} };
  const initContainers = [
    init !== undefined && containerStatus('init', init, completed),
    sidecar !== undefined && {
      ...containerStatus('proxy', sidecar, { running: {} }),
      restartPolicy: 'Always',
    },
  ].filter(Boolean);
  return {
    ...pod(name, { ...options, spec: { initContainers } }),
    status: {
      phase,
      startTime: startedAt && new Date(startedAt).toISOString(),
      ...(node && {
        conditions: [{ type: 'Ready', status: 'running' in state ? 'True' : 'False' }],
        initContainerStatuses: initContainers,
        containerStatuses: [containerStatus('main', restarts, state)],
      }),
    },
  };
}

export const controller = (kind, name, replicas, options = {}) => ({
  ...object(kind, name, options),
  ...(kind === 'DaemonSet' ? { status: { desiredNumberScheduled: replicas } } : { spec: { replicas } }),
});
