import { sendJson } from './fake-api-replies.js';

const GROUP = 'metrics.k8s.io';
const iso = (time) => new Date(time).toISOString().replace(/\.\d+/, '');

/**
 * metrics.k8s.io/v1beta1 behind a fake API server, in the types of k8s.io/metrics. As from metrics-server, a list has
 * one page, its items have no UID and no node, and their creationTimestamp is merely the time of the request.
 */
export class FakeMetricsApi {
  /** By name: a usage, such as { cpu: '123456n', memory: '1Ki' }. */
  nodes = {};
  /** By `namespace/name`: { containers: { NAME: usage }, measuredAt }. */
  pods = {};

  constructor(
    api,
    private readonly clock,
  ) {
    api.aggregatedApis.set(GROUP, (response, { resource }) =>
      sendJson(response, {
        kind: resource === 'nodes' ? 'NodeMetricsList' : 'PodMetricsList',
        apiVersion: `${GROUP}/v1beta1`,
        metadata: {},
        items: resource === 'nodes' ? this.nodeMetrics() : this.podMetrics(),
      }),
    );
  }

  private nodeMetrics() {
    return Object.entries(this.nodes).map(([name, usage]) => ({ ...this.measurement({ name }), usage }));
  }

  private podMetrics() {
    return Object.entries(this.pods).map(([path, { containers, measuredAt }]) => {
      const [namespace, name] = path.split('/');
      return {
        ...this.measurement({ name, namespace }, measuredAt),
        containers: Object.entries(containers).map(([name, usage]) => ({ name, usage })),
      };
    });
  }

  private measurement(metadata, measuredAt = this.clock.now() - 5000) {
    return {
      metadata: { ...metadata, creationTimestamp: iso(this.clock.now()) },
      timestamp: iso(measuredAt),
      window: '15.043s',
    };
  }
}
