import type { Source } from './operations.js';

export const sources: Record<Source, { name: string; summary: string }> = {
  API_PROXY: {
    name: 'API server proxy',
    summary: 'All figures, on nearly any cluster. It needs nodes/proxy, which is close to cluster admin.',
  },
  KUBELET: {
    name: 'Kubelets directly',
    summary:
      'All figures, with a narrow role. It needs a route to the nodes, and every node is sent the token.',
  },
  METRICS_API: {
    name: 'Metrics API',
    summary:
      'CPU and memory only, from metrics-server. For clusters that forbid the others, as GKE Autopilot does.',
  },
};
