import type { ReactNode } from 'react';
import { BASE_PATH } from '../../base-path.js';
import { Panel } from '../ui/panel.js';

export function GrafanaPanel(): ReactNode {
  return (
    <Panel title="Grafana">
      <p>
        Add a Prometheus data source with the URL <code>{location.origin + BASE_PATH}</code>. Choose basic
        authentication, with any user name, and a viewer key as the password.
      </p>
    </Panel>
  );
}
