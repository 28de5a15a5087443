import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { UNKNOWN } from '../format/units.js';
import type { Subject } from '../navigation/paths.js';
import { useRange } from '../navigation/use-range.js';
import { NoAnswer } from '../ui/no-answer.js';
import { PodBadge } from '../ui/pod-badge.js';
import { Empty, ErrorNotice } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { Pager } from './pager.js';
import type { TableState } from './table-state.js';
import { useTroubledPods, type TroubledPod } from './use-troubled-pods.js';

export function TroubledTable({ subject, state }: { subject: Subject; state: TableState }): ReactNode {
  const { search, after } = state;
  const { linkTo } = useRange();
  const troubled = useTroubledPods(subject, { search, after, pause: false });
  const pending = troubled.data?.cluster?.pending;
  if (!pending) return <NoAnswer query={troubled} />;

  const columns: Column<TroubledPod>[] = [
    {
      header: 'Name',
      cell: (pod) => (
        <Link className="name" href={linkTo({ ...pod, clusterId: subject.clusterId, level: 'POD' })}>
          {pod.name}
        </Link>
      ),
    },
    { header: 'Namespace', cell: (pod) => pod.namespace },
    { header: 'Status now', cell: (pod) => <PodBadge pod={pod} /> },
    { header: 'Restarts', numeric: true, cell: (pod) => pod.restarts },
    { header: 'Node', cell: (pod) => pod.nodeName ?? UNKNOWN },
    { header: 'Why it waits', wraps: true, cell: (pod) => pod.pendingReason ?? UNKNOWN },
  ];
  return (
    <div className="stack" aria-busy={troubled.outdated}>
      {troubled.error && <ErrorNotice error={troubled.error} retry={troubled.retry} />}
      {troubled.pods.length > 0 ? (
        <Table
          label="Pending or crashing pods"
          columns={columns}
          rows={troubled.pods}
          rowKey={(pod) => pod.uid}
        />
      ) : (
        <Empty title="No pods are Pending or crashing">Choose “All pods” to see the others.</Empty>
      )}
      {(after !== null || troubled.more) && (
        <Pager after={after} page={pending} counted="Pending" busy={troubled.outdated} />
      )}
    </div>
  );
}
