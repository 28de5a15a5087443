import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { usePathname } from 'wouter/use-browser-location';
import { withoutBasePath } from '../../base-path.js';
import { alertsRoutes } from '../alerts/alerts-routes.js';
import {
  excludes,
  usePermissions,
  type Permissions,
  namespacesIn,
  seesWholeClusters,
} from '../api/permissions.js';
import { CapacityPage } from '../capacity/capacity-page.js';
import { ClustersPage } from '../clusters/clusters-page.js';
import { EditClusterPage } from '../clusters/edit-cluster-page.js';
import { NewClusterPage } from '../clusters/new-cluster-page.js';
import { ConfigFilePage } from '../config-file/config-file-page.js';
import { ComponentPage } from '../drill-down/component-page.js';
import { FleetPage } from '../fleet/fleet-page.js';
import { NamespacesPage } from '../fleet/namespaces-page.js';
import { GroupsPage } from '../groups/groups-page.js';
import { IncidentPage } from '../incidents/incident-page.js';
import { IncidentsPage } from '../incidents/incidents-page.js';
import { AuditPage } from '../keys/audit-page.js';
import { BindingsPage } from '../keys/bindings-page.js';
import { KeysPage } from '../keys/keys-page.js';
import { addressFromPath, type ComponentAddress } from '../navigation/paths.js';
import { useParams } from '../navigation/use-params.js';
import { PricesPage } from '../prices/prices-page.js';
import { RecommendationsPage } from '../recommendations/recommendations-page.js';
import { TimelinePage } from '../timeline/timeline-page.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { UsagePage } from '../usage/usage-page.js';

const ADMIN_PATHS = /^\/(configuration|keys|prices|clusters\/.)/i;
const OPERATOR_PATHS = /^\/alerts\/(receivers|rules\/.)/i;
const RULE_PATHS = /^\/alerts\/(rules|silences)/i;

/**
 * Whether the key may open this page. The API treats what a key may not see as nonexistent, so without this check the
 * page would say "deleted" or "no incidents".
 */
function isAllowed(
  path: string,
  params: URLSearchParams,
  address: ComponentAddress | null,
  permissions: Permissions,
): boolean {
  const { isAdmin, isOperator, seesRules, clusterIds } = permissions;
  const clusterId = address?.clusterId ?? params.get('cluster');
  if (excludes(clusterIds, clusterId)) return false;
  const namespaces = clusterId ? namespacesIn(permissions, clusterId) : permissions.namespaces;
  const seesNodes = namespaces === null;
  if (path === '/capacity') return seesNodes;
  if (path === '/incidents') return !excludes(namespaces, params.get('namespace'));
  if (OPERATOR_PATHS.test(path)) return isOperator;
  if (!address) return (isAdmin || !ADMIN_PATHS.test(path)) && (seesRules || !RULE_PATHS.test(path));
  if (address.level === 'CLUSTER') return true;
  if (address.level === 'NODE') return seesNodes;
  return !excludes(namespaces, address.level === 'NAMESPACE' ? address.name : address.namespace);
}

/** The server's web-pages.ts must know the first segment of every path here. */
export function Routes(): ReactNode {
  const path = withoutBasePath(usePathname());
  const params = useParams();
  const address = addressFromPath(path);
  const permissions = usePermissions();
  if (!isAllowed(path, params, address, permissions)) {
    return (
      <Page title="Not allowed">
        <Empty title="You do not have access to this page">
          Ask an admin for access, or start from the <Link href="/">fleet</Link>.
        </Empty>
      </Page>
    );
  }
  // The key prevents one component's metrics from showing under another's name.
  if (address) return <ComponentPage key={path} address={address} />;
  return (
    <Switch>
      {alertsRoutes}
      <Route path="/capacity" component={CapacityPage} />
      <Route path="/clusters" component={ClustersPage} />
      <Route path="/clusters/new" component={NewClusterPage} />
      <Route path="/clusters/:id/edit">{({ id }) => <EditClusterPage id={id} />}</Route>
      <Route path="/configuration" component={ConfigFilePage} />
      <Route path="/groups" component={GroupsPage} />
      <Route path="/incidents" component={IncidentsPage} />
      <Route path="/incidents/:id">{({ id }) => <IncidentPage key={id} id={id} />}</Route>
      <Route path="/keys" component={KeysPage} />
      <Route path="/keys/audit" component={AuditPage} />
      <Route path="/keys/bindings" component={BindingsPage} />
      <Route path="/prices" component={PricesPage} />
      <Route path="/recommendations" component={RecommendationsPage} />
      <Route path="/settings">
        <Redirect to="/clusters" replace />
      </Route>
      <Route path="/timeline" component={TimelinePage} />
      <Route path="/usage" component={UsagePage} />
      <Route path="/" component={seesWholeClusters(permissions) ? FleetPage : NamespacesPage} />
      <Route>
        <Page title="Not found">
          <Empty title="There is no such page">
            Check the address, or start from the <Link href="/">fleet</Link>.
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
