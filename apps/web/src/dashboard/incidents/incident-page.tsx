import { upperFirst } from 'es-toolkit';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions, allowedAt, namespacesIn } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { SelectionAction } from '../charts/time-chart.js';
import { DiagnoseButton, useIsDiagnosing } from '../diagnosis/diagnose-button.js';
import { ComponentDiagnosis, IncidentDiagnosis } from '../diagnosis/diagnosis-panel.js';
import { ancestorsOf } from '../drill-down/ancestors.js';
import { formatAgo, formatDateTime, formatDay, formatTime } from '../format/time.js';
import { formatBytes, formatCores, formatCount, type Amount } from '../format/units.js';
import { addressOf, distinguishingId, levelNames } from '../history/component-identity.js';
import { pathOf, type ComponentAddress } from '../navigation/paths.js';
import { changeQueryString } from '../navigation/query-string.js';
import { rangeParams } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { Facts } from '../ui/facts.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';
import { chartSpanOf } from './chart-span.js';
import { IncidentCharts } from './incident-charts.js';
import { IncidentEvents, IncidentLogs } from './incident-evidence.js';
import './incidents.css';
import { RECENT_INCIDENTS } from './links.js';
import { OneIncident, type Incident } from './operations.js';
import { describeIncident, formatElapsed, formatExitCode, incidentKindNames } from './wording.js';

const formatMoment = (time: string): string => `${formatDay(time)}, ${formatTime(time)}`;

function formatRequestAndLimit(format: (amount: Amount) => string, request: Amount, limit: Amount): string {
  return `${request == null ? 'no request' : `${format(request)} requested`}, ${limit == null ? 'no limit' : `limit ${format(limit)}`}`;
}

/**
 * Links to the incident's component and to those that contain it, at the time of the incident. The keys are their
 * kinds.
 */
function placesOf(incident: Incident, seesNodes: boolean): Record<string, ReactNode> {
  const { cluster, component } = incident;
  const [clusterId, span] = [cluster.id, rangeParams(chartSpanOf(incident))];
  const address = addressOf(clusterId, component);
  const places: (ComponentAddress & { name: string })[] = [
    { clusterId, level: 'CLUSTER', name: cluster.name },
    ...(component.node ? [{ clusterId, level: 'NODE' as const, name: component.node }] : []),
    ...ancestorsOf(address, component),
    { ...address, name: component.name },
  ];
  return Object.fromEntries(
    places.map((place) => {
      const id = (place.level === component.level ? distinguishingId(component) : place.id) ?? null;
      return [
        place.level === 'WORKLOAD' ? place.kind : upperFirst(levelNames[place.level].one),
        place.level === 'NODE' && !seesNodes ? (
          place.name
        ) : (
          <Link href={pathOf(place) + changeQueryString('', { ...span, id })}>{place.name}</Link>
        ),
      ];
    }),
  );
}

function factsOf(incident: Incident): Record<string, ReactNode> {
  const { at, firstAt, startedAt, endedAt, count, exitCode, reason, image, requests, limits } = incident;
  return {
    When: `${formatMoment(at)} (${formatAgo(at)})`,
    'Ready again': endedAt && formatMoment(endedAt),
    Repeats: count > 1 ? `${formatCount(count)} in all, from ${formatDateTime(firstAt)}` : null,
    'Had run for': startedAt && formatElapsed(startedAt, at),
    Reason: reason,
    'Exit code': exitCode === null ? null : formatExitCode(exitCode),
    Memory: limits && formatRequestAndLimit(formatBytes, requests?.memoryBytes, limits.memoryBytes),
    CPU: limits && formatRequestAndLimit(formatCores, requests?.cpuCores, limits.cpuCores),
    'Ephemeral storage':
      limits?.ephemeralStorageBytes && `limit ${formatBytes(limits.ephemeralStorageBytes)}`,
    Image: image,
  };
}

export function IncidentPage({ id }: { id: string }): ReactNode {
  const permissions = usePermissions();
  // If logs are allowed only in some places, they are asked for once the incident's place is known.
  const [readsLogs, setReadsLogs] = useState(permissions.grants.every(({ logs }) => logs));
  const query = useRefreshingQuery({ query: OneIncident, variables: { id, readsLogs } });
  const { range } = useRange();
  const isDiagnosing = useIsDiagnosing();
  const incident = query.data?.incident;
  if (incident === null && !query.error) {
    const { isLimited } = permissions;
    return (
      <Page title="Not found">
        <Empty title={isLimited ? 'You have access to no such incident' : 'There is no such incident'}>
          {isLimited
            ? 'It may be in a cluster or namespace that you have no access to, or it may have expired.'
            : 'It may have expired, or its cluster been deleted.'}{' '}
          See the <Link href={RECENT_INCIDENTS}>recent ones</Link>.
        </Empty>
      </Page>
    );
  }
  if (!incident) return <LoadingOrError query={query} />;

  const { kind, cluster, component } = incident;
  const mayReadLogs = allowedAt(permissions, cluster.id, component.namespace).readsLogs;
  if (mayReadLogs !== readsLogs) setReadsLogs(mayReadLogs);
  const seesNodes = namespacesIn(permissions, cluster.id) === null;
  return (
    <Page
      title={component.pod ?? component.name}
      crumbs={[{ label: 'Incidents', href: RECENT_INCIDENTS }]}
      badges={<StatusBadge tone="bad">{incidentKindNames[kind]}</StatusBadge>}
      actions={<DiagnoseButton />}
    >
      <p className="incident-description">{describeIncident(incident)}</p>
      <Facts facts={factsOf(incident)} />
      <Facts facts={placesOf(incident, seesNodes)} />
      {isDiagnosing &&
        ('from' in range ? (
          <ComponentDiagnosis clusterId={cluster.id} componentId={component.id} />
        ) : (
          <IncidentDiagnosis id={id} />
        ))}
      <SelectionAction value={<DiagnoseButton />}>
        <IncidentCharts incident={incident} />
      </SelectionAction>
      {readsLogs && !query.outdated && kind !== 'NODE_NOT_READY' && <IncidentLogs incident={incident} />}
      <IncidentEvents incident={incident} />
    </Page>
  );
}
