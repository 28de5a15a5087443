import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Ago } from '../ui/ago.js';
import { CopyBlock } from '../ui/copy-block.js';
import { Facts } from '../ui/facts.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';
import { ExportConfigFile, ReadConfigFile } from './operations.js';

function badgeOf({ problems, upToDate }: { problems: unknown[]; upToDate: boolean }): ReactNode {
  if (problems.length > 0) return <StatusBadge tone="bad">Not applied</StatusBadge>;
  if (upToDate) return <StatusBadge tone="good">Applied</StatusBadge>;
  return <StatusBadge tone="warning">Replicas have different files</StatusBadge>;
}

export function ConfigFilePage(): ReactNode {
  const status = useRefreshingQuery({ query: ReadConfigFile });
  const exported = useRefreshingQuery({ query: ExportConfigFile, frozen: true });
  const file = status.data?.configFile;
  return (
    <Page title="Configuration file" badges={file && badgeOf(file)}>
      <Panel title="Status">
        {!status.data && <LoadingOrError query={status} />}
        {file === null && (
          <Empty title="This server has no configuration file">
            To keep its configuration in Git, save the export below, and set KUBETIDE_CONFIG to its path.
          </Empty>
        )}
        {file && (
          <Facts
            facts={{
              Path: file.path,
              'Last applied': file.appliedAt ? <Ago time={file.appliedAt} /> : 'Never',
            }}
          />
        )}
      </Panel>
      <Panel title="The present configuration, without secrets">
        {exported.data ? (
          <CopyBlock label="configuration" text={exported.data.configFileExport} />
        ) : (
          <LoadingOrError query={exported} />
        )}
      </Panel>
    </Page>
  );
}
