import { registerEnumType } from '@nestjs/graphql';

export enum CadvisorMode {
  AUTO = 'AUTO',
  EVERY_ROUND = 'EVERY_ROUND',
  EVERY_5_MINUTES = 'EVERY_5_MINUTES',
  OFF = 'OFF',
}

registerEnumType(CadvisorMode, {
  name: 'CadvisorMode',
  description:
    "How often each node's cAdvisor metrics are read: CPU throttling, disk IO, packets and page cache. " +
    'The source METRICS_API has none.',
  valuesMap: {
    AUTO: { description: 'Every round up to 50 nodes. Above that less often, but at least every 5 minutes.' },
    EVERY_ROUND: { description: 'Every round, however large the cluster is.' },
    EVERY_5_MINUTES: { description: 'Every 5 minutes, however small the cluster is.' },
    OFF: { description: 'Never. These metrics are null.' },
  },
});
