import type { ReactNode } from 'react';
import { Link, Route, Switch } from 'wouter';
import { ClustersPage } from '../clusters/clusters-page.js';
import { EditClusterPage } from '../clusters/edit-cluster-page.js';
import { NewClusterPage } from '../clusters/new-cluster-page.js';
import { PodPage } from '../drill-down/pod-page.js';
import { Empty } from '../ui/states.js';

/** The server's web-pages.ts must know the first segment of every path here. */
export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path="/clusters" component={ClustersPage} />
      <Route path="/clusters/new" component={NewClusterPage} />
      <Route path="/clusters/:id/edit">{({ id }) => <EditClusterPage id={id} />}</Route>
      <Route path="/cluster/:clusterId/namespaces/:namespace/pods/:name">
        {({ clusterId, namespace, name }) => (
          <PodPage clusterId={clusterId} namespace={namespace} name={name} />
        )}
      </Route>
      <Route>
        <Empty title="There is no such page">
          Check the address, or start from the <Link href="/">fleet</Link>.
        </Empty>
      </Route>
    </Switch>
  );
}
