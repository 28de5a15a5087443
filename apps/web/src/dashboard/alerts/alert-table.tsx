import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions, allowedAt } from '../api/permissions.js';
import { DIAGNOSE } from '../diagnosis/diagnose-button.js';
import { formatAge, formatDateTime } from '../format/time.js';
import { pathOf } from '../navigation/paths.js';
import { changeQueryString } from '../navigation/query-string.js';
import { rangeAround } from '../navigation/range-around.js';
import { rangeParams } from '../navigation/range.js';
import { Ago } from '../ui/ago.js';
import { Button } from '../ui/button.js';
import { Table, type Column } from '../ui/table.js';
import { describeLabels } from './describe-labels.js';
import type { Alert } from './operations.js';
import { RunbookLink } from './runbook-link.js';
import { SeverityBadge } from './severity-badge.js';

/** A diagnosis covers the same time as the API's Alert.diagnose: from before the condition was met until after it fired. */
const [BEFORE_MS, AFTER_MS] = [10 * 60_000, 30 * 60_000];

function pathOfComponent({ cluster, level, name, namespace, pod, workloadKind }: Alert): string {
  const names = { name, namespace: namespace ?? '', pod: pod ?? '', kind: workloadKind ?? 'Pod' };
  return pathOf({ clusterId: cluster.id, level, ...names });
}

/** Links to the alert's component. For a resolved alert, the link shows the time when it fired. */
function linkOf(alert: Alert): string {
  const { since, resolvedAt } = alert;
  return pathOfComponent(alert) + (resolvedAt ? changeQueryString('', rangeAround(since, resolvedAt)) : '');
}

function diagnosisLinkOf(alert: Alert): string {
  const timeOf = (time: string | null): number => (time ? Date.parse(time) : Date.now());
  const to = Math.min(timeOf(alert.resolvedAt), timeOf(alert.firedAt) + AFTER_MS);
  const span = { from: Date.parse(alert.since) - BEFORE_MS, to };
  return pathOfComponent(alert) + changeQueryString('', { ...rangeParams(span), ...DIAGNOSE });
}

const ABOUT: Column<Alert>[] = [
  { header: 'Severity', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
  {
    header: 'Alert',
    wraps: true,
    cell: (alert) => (
      <>
        <strong>{alert.ruleName}</strong>
        {alert.labels.length > 0 && <span className="muted"> {describeLabels(alert.labels)}</span>}
        <div>
          <Link href={linkOf(alert)}>{alert.summary}</Link>
          {alert.incidentId && (
            <>
              {' · '}
              <Link href={`/incidents/${alert.incidentId}`}>Incident</Link>
            </>
          )}
          {' · '}
          <Link href={diagnosisLinkOf(alert)}>Diagnose</Link>
          {alert.runbookUrl && (
            <>
              {' · '}
              <RunbookLink url={alert.runbookUrl} />
            </>
          )}
        </div>
        {alert.resolvedMessage && <div className="muted">Resolved: {alert.resolvedMessage}</div>}
      </>
    ),
  },
  { header: 'Cluster', cell: ({ cluster }) => cluster.name },
  { header: 'Began', cell: ({ since }) => <Ago time={since} /> },
];

const LASTED: Column<Alert> = {
  header: 'Lasted',
  numeric: true,
  cell: ({ since, resolvedAt }) => resolvedAt && formatAge(since, Date.parse(resolvedAt)),
};

interface AlertTableProps {
  alerts: readonly Alert[];
  state: Alert['state'];
  onSilence: (alert: Alert) => void;
}

export function AlertTable({ alerts, state, onSilence }: AlertTableProps): ReactNode {
  const permissions = usePermissions();
  const silence: Column<Alert> = {
    header: 'Silence',
    numeric: true,
    cell: (alert) => {
      const { operates } = allowedAt(permissions, alert.cluster.id, alert.namespace);
      if (!alert.silence) return operates && <Button onClick={() => onSilence(alert)}>Silence…</Button>;
      const text = `Silenced until ${formatDateTime(alert.silence.endsAt)}`;
      return !permissions.isLimited || alert.silence.editable ? (
        <Link href="/alerts/silences" title={alert.silence.comment ?? undefined}>
          {text}
        </Link>
      ) : (
        text
      );
    },
  };
  const columns = [...ABOUT, state === 'RESOLVED' ? LASTED : silence];
  return <Table label="Alerts" columns={columns} rows={alerts} rowKey={({ id }) => id} />;
}
