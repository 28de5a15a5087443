import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Panel } from '../ui/panel.js';
import { Notice } from '../ui/states.js';
import { EventList } from './event-list.js';
import { ReadLeftEvents, type PodAddress } from './operations.js';

/** Events outlive their pod for a while, and often say why it went. */
export function GonePod({ address }: { address: PodAddress }): ReactNode {
  const events = useRefreshingQuery({ query: ReadLeftEvents, variables: { ...address } }).data?.cluster
    ?.events;
  return (
    <>
      <Notice tone="neutral">
        <strong>This pod is not in the cluster now.</strong> Status and logs go with a pod; the usage that was
        collected stays.
      </Notice>
      {events && events.items.length > 0 && (
        <Panel title="Events">
          <EventList events={events} />
        </Panel>
      )}
    </>
  );
}
