import { useMemo, type ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Markers } from '../charts/markers.js';
import { formatDateTime } from '../format/time.js';
import type { Subject } from '../navigation/paths.js';
import type { rangeInput } from '../navigation/range.js';
import { incidentFilter, incidentPath } from './links.js';
import { IncidentTimes } from './operations.js';
import { kindNames } from './wording.js';

interface IncidentMarkersProps {
  subject: Subject;
  range: ReturnType<typeof rangeInput>;
  frozen: boolean;
  children: ReactNode;
}

/** Marks a subject's incidents on the charts inside it. */
export function IncidentMarkers({ subject, range, frozen, children }: IncidentMarkersProps): ReactNode {
  const { data } = useRefreshingQuery({
    query: IncidentTimes,
    variables: { clusterId: subject.clusterId, filter: incidentFilter(subject), range },
    pause: subject.level === 'CLAIM',
    frozen,
  });
  const markers = useMemo(
    () =>
      (data?.incidents.items ?? []).map(({ id, kind, at, component }) => ({
        kind: 'incident' as const,
        time: Date.parse(at),
        label: `${kindNames[kind]}: ${component.pod ?? component.name}, ${formatDateTime(at)}`,
        href: incidentPath(id),
      })),
    [data],
  );
  return <Markers value={markers}>{children}</Markers>;
}
