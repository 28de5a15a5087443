import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import type { Scope } from '../history/scope.js';
import { useRange } from '../navigation/use-range.js';
import { PRESSURE, resourcesOf, SWAP, type Resource } from './catalogue.js';
import { ResourceChart } from './resource-chart.js';
import './resource-charts.css';

const Reported = graphql(`
  query Reported($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
    cluster(id: $clusterId) {
      component(id: $componentId) {
        metrics(range: $range) {
          cpu {
            pressureFraction {
              max
            }
          }
          memory {
            pressureFraction {
              max
            }
            swapBytes {
              max
            }
          }
          storage {
            pressureFraction {
              max
            }
          }
        }
      }
    }
  }
`);

/** The charts that not every kubelet has figures for. A node without swap reports 0, which is not worth a chart. */
function useOptionalResources({ subject }: Scope, componentId: string): Resource[] {
  const { input, past } = useRange();
  const { data } = useRefreshingQuery({
    query: Reported,
    variables: { clusterId: subject.clusterId, componentId, range: input },
    pause: subject.level === 'CLAIM',
    frozen: past,
  });
  const metrics = data?.cluster?.component?.metrics;
  if (!metrics) return [];
  const { cpu, memory, storage } = metrics;
  const hasPressure = [cpu, memory, storage].some(({ pressureFraction }) => pressureFraction.max !== null);
  return [...(hasPressure ? [PRESSURE] : []), ...(memory.swapBytes.max ? [SWAP] : [])];
}

export function ResourceCharts({ scope, componentId }: { scope: Scope; componentId: string }): ReactNode {
  const resources = [...resourcesOf(scope.subject.level), ...useOptionalResources(scope, componentId)];
  return (
    <div className="resource-charts pairs">
      {resources.map((resource) => (
        <ResourceChart key={resource.param} resource={resource} scope={scope} componentId={componentId} />
      ))}
    </div>
  );
}
