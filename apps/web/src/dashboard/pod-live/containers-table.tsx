import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAge } from '../format/time.js';
import { formatCount, UNKNOWN } from '../format/units.js';
import { pathOf } from '../navigation/paths.js';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import { Table } from '../ui/table.js';
import { Ago } from './ago.js';
import type { LiveContainer, PodAddress } from './operations.js';

const ORDINARY_REASONS = ['Completed', 'ContainerCreating', 'PodInitializing'];

function stateOf({ state, reason, ready, role, startedAt }: LiveContainer): [Tone, string] {
  if (state === null) return ['neutral', 'Not started'];
  if (state === 'RUNNING') {
    return ready || role === 'INIT'
      ? ['good', `Running for ${formatAge(startedAt)}`]
      : ['warning', 'Running, not ready'];
  }
  if (!reason) return ['neutral', state === 'WAITING' ? 'Waiting' : 'Terminated'];
  return [ORDINARY_REASONS.includes(reason) ? 'neutral' : 'bad', reason];
}

function State({ container }: { container: LiveContainer }): ReactNode {
  const [tone, text] = stateOf(container);
  return (
    <>
      <StatusBadge tone={tone}>{text}</StatusBadge>
      {container.message && <p className="muted">{container.message}</p>}
    </>
  );
}

function lastTermination({ lastTermination: ending }: LiveContainer): ReactNode {
  if (!ending) return UNKNOWN;
  return (
    <>
      {ending.reason ?? 'Ended'}, exit code {ending.exitCode}
      {ending.finishedAt && (
        <span className="muted">
          , <Ago time={ending.finishedAt} />
        </span>
      )}
    </>
  );
}

interface ContainersTableProps {
  address: PodAddress;
  containers: LiveContainer[];
}

export function ContainersTable({
  address: { name: pod, ...place },
  containers,
}: ContainersTableProps): ReactNode {
  return (
    <Table
      label="Containers now"
      rows={containers}
      rowKey={({ name }) => name}
      columns={[
        {
          header: 'Container',
          cell: ({ name, role }) => (
            <>
              <Link href={pathOf({ level: 'CONTAINER', ...place, pod, name })}>{name}</Link>
              {role !== 'REGULAR' && <span className="muted"> ({role.toLowerCase()})</span>}
            </>
          ),
        },
        {
          header: 'State',
          wraps: containers.some(({ message }) => message),
          cell: (container) => <State container={container} />,
        },
        { header: 'Restarts', numeric: true, cell: ({ restarts }) => formatCount(restarts) },
        { header: 'Last termination', cell: lastTermination },
        { header: 'Image', wraps: true, cell: ({ image }) => image },
      ]}
    />
  );
}
