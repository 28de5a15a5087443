import type { ReactNode } from 'react';
import { formatAgo, formatDateTime } from '../format/time.js';
import { isBuiltInKind, type Identity } from '../history/identity.js';
import { PodBadge } from '../ui/pod-badge.js';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import type { LiveStatus } from './live-status.js';

type Look = [Tone, string];

function workloadLook(workload: NonNullable<LiveStatus['liveWorkload']>): Look {
  const { ready, desired, jobStatus, suspended, schedule } = workload;
  if (suspended) return ['neutral', 'Suspended'];
  if (schedule) return ['good', 'Scheduled'];
  if (jobStatus)
    return [jobStatus === 'Failed' ? 'bad' : jobStatus === 'Running' ? 'good' : 'neutral', jobStatus];
  if (!desired) return ['neutral', 'Scaled to 0'];
  return [!ready ? 'bad' : ready < desired ? 'warning' : 'good', `${ready ?? 0}/${desired} ready`];
}

function containerLook(container: NonNullable<LiveStatus['livePod']>['containers'][number]): Look {
  const { state, ready, reason } = container;
  if (state === 'RUNNING') return ready ? ['good', 'Running'] : ['warning', 'Running, not ready'];
  if (reason === 'Completed') return ['neutral', reason];
  return [state === 'TERMINATED' || reason?.endsWith('BackOff') ? 'bad' : 'warning', reason ?? 'Waiting'];
}

function liveLook(component: Identity & LiveStatus): Look | undefined {
  const { name, livePod, liveNode, liveNamespace, liveWorkload, liveClaim } = component;
  const container = livePod?.containers.find((each) => each.name === name);
  if (container) return containerLook(container);
  if (liveNode) return [!liveNode.ready ? 'bad' : liveNode.cordoned ? 'warning' : 'good', liveNode.status];
  if (liveWorkload) return workloadLook(liveWorkload);
  const status = (liveNamespace ?? liveClaim)?.status;
  return status ? [status === 'Active' || status === 'Bound' ? 'good' : 'warning', status] : undefined;
}

interface ComponentStatusProps {
  component: Identity & LiveStatus;
  /** Whether the cluster answered, so that having no live object means having gone. */
  liveKnown: boolean;
}

export function ComponentStatus({ component, liveKnown }: ComponentStatusProps): ReactNode {
  const { level, workloadKind, livePod, alive, lastSeenAt } = component;
  if (level === 'POD' && livePod) return <PodBadge pod={livePod} />;
  const look = liveLook(component);
  if (look) return <StatusBadge tone={look[0]}>{look[1]}</StatusBadge>;
  if (!alive) {
    // Other kinds never have a live object, and are also unmeasured while their pods wait to be restarted.
    const gone = liveKnown && (level !== 'WORKLOAD' || isBuiltInKind(workloadKind));
    return (
      <StatusBadge tone="neutral" title={`Last measured ${formatDateTime(lastSeenAt)}`}>
        {gone ? 'Gone, seen' : 'Last seen'} {formatAgo(lastSeenAt)}
      </StatusBadge>
    );
  }
  // A bare pod's workload and a custom kind have no live object, and neither has a pod deleted since the last round.
  return <StatusBadge tone="neutral">{liveKnown ? `Seen ${formatAgo(lastSeenAt)}` : 'Unknown'}</StatusBadge>;
}
