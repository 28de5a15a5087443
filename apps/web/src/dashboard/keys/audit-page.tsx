import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDate, formatTime } from '../format/time.js';
import { useParams } from '../navigation/use-params.js';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { ButtonLink } from '../ui/button.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import { Table, type Column } from '../ui/table.js';
import { ListAudit, type AuditEntry } from './operations.js';

const OUTCOMES: Record<AuditEntry['outcome'], { tone: Tone; children: string }> = {
  DONE: { tone: 'good', children: 'Done' },
  REFUSED: { tone: 'warning', children: 'Refused' },
  FAILED: { tone: 'bad', children: 'Failed' },
  UNKNOWN: { tone: 'neutral', children: 'Unknown' },
};

const COLUMNS: Column<AuditEntry>[] = [
  { header: 'When', cell: ({ at }) => `${formatDate(at)}, ${formatTime(at)}` },
  // A name may be reused, or imitate the server's own key.
  { header: 'Key', cell: ({ keyName, keyId }) => (keyId ? `${keyName} (#${keyId})` : keyName) },
  { header: 'Change', cell: ({ mutation }) => mutation },
  { header: 'Of id', numeric: true, cell: ({ subjectId }) => subjectId },
  { header: 'Outcome', cell: ({ outcome }) => <StatusBadge {...OUTCOMES[outcome]} /> },
  {
    header: 'Arguments',
    wraps: true,
    cell: (entry) => <code>{JSON.stringify(entry.arguments, null, 1)}</code>,
  },
];

export function AuditPage(): ReactNode {
  const params = useParams();
  const [keyId, after] = [params.get('key'), params.get('after')];
  const query = useRefreshingQuery({ query: ListAudit, variables: { keyId, first: PAGE_SIZE, after } });
  const page = query.outdated ? undefined : query.data?.auditTrail;
  return (
    <Page title="Audit trail" crumbs={[{ label: 'Keys', href: '/keys' }]}>
      <Panel
        title={keyId ? 'Changes made with one key' : 'Newest first'}
        actions={keyId && <ButtonLink href="/keys/audit">Show all</ButtonLink>}
      >
        {!page ? (
          <NoAnswer query={query} />
        ) : page.items.length === 0 ? (
          <Empty title="No change is recorded">Reading is not recorded.</Empty>
        ) : (
          <>
            <Table label="Audit trail" columns={COLUMNS} rows={page.items} rowKey={({ id }) => id} />
            <Pager after={after} page={page} counted="recorded" busy={query.outdated} />
          </>
        )}
      </Panel>
    </Page>
  );
}
