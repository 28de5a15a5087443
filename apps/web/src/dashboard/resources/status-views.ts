import { standardLines } from '../charts/line.js';
import { componentView } from './chart-view.js';
import { Pods, Restarts } from './total-queries.js';

export const podsTotal = componentView(
  {
    id: 'pods',
    label: 'Pods',
    metrics: ['STATUS_READY_PODS', 'STATUS_PENDING_PODS', 'STATUS_DESIRED_PODS', 'STATUS_RESTARTS'],
  },
  Pods,
  ({ status: { readyPods, pendingPods, desiredPods, restarts } }) => ({
    summarySeries: { ready: readyPods, pending: pendingPods },
    restarts: restarts.total,
    lines: standardLines({
      Ready: readyPods,
      Pending: pendingPods,
      Desired: desiredPods,
      Restarts: restarts,
    }),
  }),
);

export const restartsTotal = componentView(
  { id: 'restarts', label: 'Restarts', metrics: ['STATUS_RESTARTS'] },
  Restarts,
  ({ status: { restarts } }) => ({ restarts: restarts.total, lines: standardLines({ Restarts: restarts }) }),
);
