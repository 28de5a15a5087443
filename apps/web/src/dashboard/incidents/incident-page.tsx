import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { ancestorsOf } from '../drill-down/ancestors.js';
import { formatAgo, formatDateTime, formatDay, formatTime } from '../format/time.js';
import { formatBytes, formatCores, formatCount, type Amount } from '../format/units.js';
import { distinguishingId, levelNames, subjectOf } from '../history/identity.js';
import { pathOf, type Subject } from '../navigation/paths.js';
import { rangeParams } from '../navigation/range.js';
import { changedSearch } from '../navigation/search.js';
import { Facts } from '../ui/facts.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';
import { IncidentCharts } from './incident-charts.js';
import { IncidentEvents, IncidentLogs } from './incident-evidence.js';
import './incidents.css';
import { leadUpTo } from './lead-up.js';
import { RECENT_INCIDENTS } from './links.js';
import { OneIncident, type Incident } from './operations.js';
import { describe, formatElapsed, formatExitCode, kindNames } from './wording.js';

const formatMoment = (time: string): string => `${formatDay(time)}, ${formatTime(time)}`;
const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function allowance(format: (amount: Amount) => string, request: Amount, limit: Amount): string {
  return `${request == null ? 'no request' : `${format(request)} requested`}, ${limit == null ? 'no limit' : `limit ${format(limit)}`}`;
}

/** By kind, links to the pages of its component and of what that is in, at the time of the incident. */
function placesOf(incident: Incident, seesNodes: boolean): Record<string, ReactNode> {
  const { cluster, component } = incident;
  const [clusterId, span] = [cluster.id, rangeParams(leadUpTo(incident))];
  const subject = subjectOf(clusterId, component);
  const places: (Subject & { name: string })[] = [
    { clusterId, level: 'CLUSTER', name: cluster.name },
    ...(component.node ? [{ clusterId, level: 'NODE' as const, name: component.node }] : []),
    ...ancestorsOf(subject, component),
    { ...subject, name: component.name },
  ];
  return Object.fromEntries(
    places.map((place) => {
      const id = (place.level === component.level ? distinguishingId(component) : place.id) ?? null;
      return [
        place.level === 'WORKLOAD' ? place.kind : capitalised(levelNames[place.level].one),
        place.level === 'NODE' && !seesNodes ? (
          place.name
        ) : (
          <Link href={pathOf(place) + changedSearch('', { ...span, id })}>{place.name}</Link>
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
    Memory: limits && allowance(formatBytes, requests?.memoryBytes, limits.memoryBytes),
    CPU: limits && allowance(formatCores, requests?.cpuCores, limits.cpuCores),
    'Ephemeral storage':
      limits?.ephemeralStorageBytes && `limit ${formatBytes(limits.ephemeralStorageBytes)}`,
    Image: image,
  };
}

export function IncidentPage({ id }: { id: string }): ReactNode {
  const { readsLogs, seesNodes, clusterIds, namespaces } = usePermissions();
  const query = useRefreshingQuery({ query: OneIncident, variables: { id, readsLogs } });
  const incident = query.data?.incident;
  if (incident === null && !query.error) {
    const isLimited = clusterIds !== null || namespaces !== null;
    return (
      <Page title="Not found">
        <Empty title={isLimited ? 'Your key shows no such incident' : 'There is no such incident'}>
          {isLimited
            ? 'It may be in a cluster or namespace that your key does not show, or it may have expired.'
            : 'It may have expired, or its cluster been deleted.'}{' '}
          See the <Link href={RECENT_INCIDENTS}>recent ones</Link>.
        </Empty>
      </Page>
    );
  }
  if (!incident) return <NoAnswer query={query} />;

  const { kind, component } = incident;
  return (
    <Page
      title={component.pod ?? component.name}
      crumbs={[{ label: 'Incidents', href: RECENT_INCIDENTS }]}
      badges={<StatusBadge tone="bad">{kindNames[kind]}</StatusBadge>}
    >
      <p className="incident-description">{describe(incident)}</p>
      <Facts facts={factsOf(incident)} />
      <Facts facts={placesOf(incident, seesNodes)} />
      <IncidentCharts incident={incident} />
      {readsLogs && kind !== 'NODE_NOT_READY' && <IncidentLogs incident={incident} />}
      <IncidentEvents incident={incident} />
    </Page>
  );
}
