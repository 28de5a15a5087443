import { useMemo, type ReactNode } from 'react';
import { EventList } from '../pod-live/event-list.js';
import { appendLines } from '../pod-live/logs/line-buffer.js';
import { LogLines } from '../pod-live/logs/log-lines.js';
import { Panel } from '../ui/panel.js';
import type { Incident } from './operations.js';

export function IncidentLogs({
  incident: { logs, whyNoLogs, container },
}: {
  incident: Incident;
}): ReactNode {
  const lines = useMemo(() => appendLines([], logs ?? []), [logs]);
  return (
    <Panel title="Last log lines" actions={<span className="muted">{container}</span>}>
      {logs ? (
        <LogLines lines={lines} showsContainer={false}>
          {null}
        </LogLines>
      ) : (
        <p className="muted">{whyNoLogs}</p>
      )}
    </Panel>
  );
}

export function IncidentEvents({ incident: { events } }: { incident: Incident }): ReactNode {
  const items = events?.map((event, index) => ({ ...event, name: String(index) }));
  return (
    <Panel title="Events at the time">
      {items?.length ? (
        <EventList events={{ items, pageInfo: { hasNextPage: false } }} timeOfDay />
      ) : (
        <p className="muted">
          {items ? 'The cluster had none when this was recorded.' : 'They were not read, or not kept.'}
        </p>
      )}
    </Panel>
  );
}
