import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount } from '../format/units.js';
import { useRange } from '../navigation/use-range.js';
import { Panel } from '../ui/panel.js';
import { ChangeTable } from './change-table.js';
import { CHANGE_KINDS } from './kinds.js';
import { timelineLink } from './links.js';
import { ComponentTimeline } from './operations.js';

const SHOWN = 5;
/** Incidents have a panel of their own. */
const KINDS = CHANGE_KINDS.filter((kind) => kind !== 'INCIDENT');

/** Lists the newest changes that concern a component, if the range has any. */
export function ComponentChanges({
  clusterId,
  componentId,
}: {
  clusterId: string;
  componentId: string;
}): ReactNode {
  const { range, input, past } = useRange();
  const { data } = useRefreshingQuery({
    query: ComponentTimeline,
    variables: { clusterId, componentId, kinds: KINDS, range: input, first: SHOWN },
    frozen: past,
  });
  const page = data?.cluster?.component?.timeline;
  if (!page?.items.length) return null;
  const all = (
    <Link href={timelineLink(clusterId, componentId, range)}>
      {formatCount(page.totalCount)} in this range
    </Link>
  );
  return (
    <Panel title="Changes" actions={all}>
      <ChangeTable rows={page.items} showsCluster={false} />
    </Panel>
  );
}
