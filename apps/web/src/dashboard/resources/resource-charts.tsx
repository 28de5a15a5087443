import type { ReactNode } from 'react';
import type { Scope } from '../history/scope.js';
import { resourcesOf } from './catalogue.js';
import { ResourceChart } from './resource-chart.js';
import './resource-charts.css';

export function ResourceCharts({ scope, componentId }: { scope: Scope; componentId: string }): ReactNode {
  return (
    <div className="resource-charts pairs">
      {resourcesOf(scope.subject.level).map((resource) => (
        <ResourceChart key={resource.param} resource={resource} scope={scope} componentId={componentId} />
      ))}
    </div>
  );
}
