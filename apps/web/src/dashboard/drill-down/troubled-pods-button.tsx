import type { ReactNode } from 'react';
import type { Subject } from '../navigation/paths.js';
import { setParams } from '../navigation/use-params.js';
import { CHILDREN_PANEL_ID } from '../tables/children-panel.js';
import { FRESH_TABLE } from '../tables/table-state.js';
import { useTroubledPods } from '../tables/use-troubled-pods.js';
import { StatusBadge } from '../ui/status-badge.js';

function listThem(): void {
  setParams({ ...FRESH_TABLE, tab: 'pods', show: 'troubled' });
  document.getElementById(CHILDREN_PANEL_ID)?.scrollIntoView();
}

/** Pods that use nothing because they cannot run would otherwise never catch the eye. */
export function TroubledPodsButton({ subject }: { subject: Subject }): ReactNode {
  const { pods, page } = useTroubledPods(subject, { pause: false });
  if (pods.length === 0) return null;
  return (
    <button type="button" className="troubled-pods" onClick={listThem}>
      <StatusBadge tone="warning">
        {pods.length}
        {page?.pageInfo.hasNextPage && '+'} {pods.length === 1 ? 'pod' : 'pods'} not ready
      </StatusBadge>
    </button>
  );
}
