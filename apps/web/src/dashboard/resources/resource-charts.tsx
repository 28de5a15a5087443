import { compact } from 'es-toolkit';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import type { PageScope } from '../history/page-scope.js';
import type { Level } from '../navigation/paths.js';
import { useRange } from '../navigation/use-range.js';
import { Notice } from '../ui/states.js';
import { optionalResourcesOf, resourcesOf, type Resource } from './catalog.js';
import { ResourceChart } from './resource-chart.js';
import './resource-charts.css';

const Reported = graphql(`
  query Reported($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
    cluster(id: $clusterId) {
      component(id: $componentId) {
        metrics(range: $range) {
          cpu {
            usageCores {
              max
            }
            throttledFraction {
              max
            }
            pressureFraction {
              max
            }
          }
          memory {
            workingSetBytes {
              max
            }
            pressureFraction {
              max
            }
            swapBytes {
              max
            }
          }
          storage {
            readBytesPerSecond {
              max
            }
            writeBytesPerSecond {
              max
            }
            pressureFraction {
              max
            }
          }
          gpu {
            requestGpus {
              max
            }
            allocatableGpus {
              max
            }
          }
          status {
            restarts {
              max
            }
            readyPods {
              min
            }
          }
        }
      }
    }
  }
`);

type Reported = NonNullable<NonNullable<ResultOf<typeof Reported>['cluster']>['component']>['metrics'];

/** The optional charts that have something to show. A line that stays at 0 needs no chart, except for pressure. */
function reportedResources(level: Level, { cpu, memory, storage, gpu, status }: Reported): Resource[] {
  const optional = optionalResourcesOf(level);
  const hasPressure = [cpu, memory, storage].some(({ pressureFraction }) => pressureFraction.max !== null);
  // The status of one pod or container is charted only if something went wrong.
  const hasStatus =
    level === 'POD' || level === 'CONTAINER'
      ? status.restarts.max || status.readyPods.min === 0
      : status.readyPods.min !== null;
  return compact([
    (gpu.requestGpus.max || gpu.allocatableGpus.max) && optional.gpu,
    cpu.throttledFraction.max && optional.throttling,
    (storage.readBytesPerSecond.max || storage.writeBytesPerSecond.max) && optional.disk,
    hasStatus && optional.status,
    hasPressure && optional.pressure,
    memory.swapBytes.max && optional.swap,
  ]);
}

/** Whether the API server had the component, as it has a Pending pod, but no kubelet reported it. */
const hasOnlyStatus = ({ cpu, memory, status }: Reported): boolean =>
  cpu.usageCores.max === null && memory.workingSetBytes.max === null && status.restarts.max !== null;

export function ResourceCharts({ scope, componentId }: { scope: PageScope; componentId: string }): ReactNode {
  const { clusterId, level } = scope.address;
  const { input, past } = useRange();
  const { data } = useRefreshingQuery({
    query: Reported,
    variables: { clusterId, componentId, range: input },
    pause: level === 'CLAIM',
    frozen: past,
  });
  const reported = data?.cluster?.component?.metrics;
  const isUnmeasured = reported && hasOnlyStatus(reported);
  const resources = [
    ...(isUnmeasured ? [] : resourcesOf(level)),
    ...(reported ? reportedResources(level, reported) : []),
  ];
  return (
    <>
      {isUnmeasured && (
        <Notice tone="neutral">
          There is no usage in this range: no container was running, or its node could not be collected.
        </Notice>
      )}
      <div className="resource-charts pairs">
        {resources.map((resource) => (
          <ResourceChart key={resource.param} resource={resource} scope={scope} componentId={componentId} />
        ))}
      </div>
    </>
  );
}
