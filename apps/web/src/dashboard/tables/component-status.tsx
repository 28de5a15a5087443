import type { ReactNode } from 'react';
import { formatAgo, formatDateTime } from '../format/time.js';
import { isBuiltInKind, type ComponentIdentity } from '../history/component-identity.js';
import { PodBadge } from '../ui/pod-badge.js';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import type { LiveStatus } from './live-status.js';

type Badge = [Tone, string];

function workloadBadge(workload: NonNullable<LiveStatus['liveWorkload']>): Badge {
  const { ready, desired, jobStatus, suspended, schedule } = workload;
  if (suspended) return ['neutral', 'Suspended'];
  if (schedule) return ['good', 'Scheduled'];
  if (jobStatus)
    return [jobStatus === 'Failed' ? 'bad' : jobStatus === 'Running' ? 'good' : 'neutral', jobStatus];
  if (!desired) return ['neutral', 'Scaled to 0'];
  return [!ready ? 'bad' : ready < desired ? 'warning' : 'good', `${ready ?? 0}/${desired} ready`];
}

function containerBadge(container: NonNullable<LiveStatus['livePod']>['containers'][number]): Badge {
  const { state, ready, reason } = container;
  if (state === 'RUNNING') return ready ? ['good', 'Running'] : ['warning', 'Running, not ready'];
  if (reason === 'Completed') return ['neutral', reason];
  return [state === 'TERMINATED' || reason?.endsWith('BackOff') ? 'bad' : 'warning', reason ?? 'Waiting'];
}

function liveBadge(component: ComponentIdentity & LiveStatus): Badge | undefined {
  const { name, livePod, liveNode, liveNamespace, liveWorkload, liveClaim } = component;
  const container = livePod?.containers.find((each) => each.name === name);
  if (container) return containerBadge(container);
  if (liveNode) return [!liveNode.ready ? 'bad' : liveNode.cordoned ? 'warning' : 'good', liveNode.status];
  if (liveWorkload) return workloadBadge(liveWorkload);
  const status = (liveNamespace ?? liveClaim)?.status;
  return status ? [status === 'Active' || status === 'Bound' ? 'good' : 'warning', status] : undefined;
}

interface ComponentStatusProps {
  component: ComponentIdentity & LiveStatus;
  /** Whether the cluster responded. If it did, a missing live object means that the object was deleted. */
  liveKnown: boolean;
}

export function ComponentStatus({ component, liveKnown }: ComponentStatusProps): ReactNode {
  const { level, workloadKind, livePod, status, alive, lastSeenAt } = component;
  if (level === 'POD' && livePod) return <PodBadge pod={livePod} />;
  const badge = liveBadge(component);
  if (badge) return <StatusBadge tone={badge[0]}>{badge[1]}</StatusBadge>;
  // Without a live object, the status is that of the last round.
  if (status)
    return <StatusBadge tone={status === 'Completed' ? 'neutral' : 'warning'}>{status}</StatusBadge>;
  if (!alive) {
    // Custom workload kinds never have a live object, and also have no samples while their pods wait to restart.
    const isDeleted = liveKnown && (level !== 'WORKLOAD' || isBuiltInKind(workloadKind));
    return (
      <StatusBadge tone="neutral" title={`Last measured ${formatDateTime(lastSeenAt)}`}>
        {isDeleted ? 'Deleted, last seen' : 'Last seen'} {formatAgo(lastSeenAt)}
      </StatusBadge>
    );
  }
  // A bare pod's workload and a custom kind have no live object, and neither has a pod deleted since the last round.
  return <StatusBadge tone="neutral">{liveKnown ? `Seen ${formatAgo(lastSeenAt)}` : 'Unknown'}</StatusBadge>;
}
