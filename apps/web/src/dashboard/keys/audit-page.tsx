import type { ReactNode } from 'react';
import { pageWording } from '../api/page-wording.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDate, formatTime } from '../format/time.js';
import { useParams } from '../navigation/use-params.js';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { SearchBox } from '../tables/search-box.js';
import { ButtonLink } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import { Table, type Column } from '../ui/table.js';
import { auditDetails } from './audit-details.js';
import { ListAudit, type AuditEntry } from './operations.js';

const OUTCOMES: Record<AuditEntry['outcome'], { tone: Tone; children: string }> = {
  DONE: { tone: 'good', children: 'Done' },
  REFUSED: { tone: 'warning', children: 'Refused' },
  FAILED: { tone: 'bad', children: 'Failed' },
  UNKNOWN: { tone: 'neutral', children: 'Unknown' },
};

const COLUMNS: Column<AuditEntry>[] = [
  { header: 'When', cell: ({ at }) => `${formatDate(at)}, ${formatTime(at)}` },
  // The id is shown because a name may be reused, or may imitate the server's admin key.
  {
    header: 'Who',
    wraps: true,
    cell: ({ keyName, keyId, personId, personEmail }) => {
      if (personId) return `${keyName} (${personEmail ?? `person ${personId}`})`;
      return keyId ? `${keyName} (#${keyId})` : keyName;
    },
  },
  { header: 'Action', cell: ({ action }) => action },
  {
    header: 'Object',
    wraps: true,
    cell: ({ subjectName, subjectId }) => subjectName ?? (subjectId && `#${subjectId}`),
  },
  {
    header: 'Outcome',
    wraps: true,
    cell: ({ outcome, reason }) => (
      <>
        <StatusBadge {...OUTCOMES[outcome]} />
        {reason && <div>{pageWording(reason)}</div>}
      </>
    ),
  },
  {
    header: 'Details',
    wraps: true,
    cell: (entry) => (
      <span className="muted">{auditDetails(entry.arguments, entry.subjectName).join(' · ')}</span>
    ),
  },
];

export function AuditPage(): ReactNode {
  const params = useParams();
  const [keyId, search, after] = [params.get('key'), params.get('search'), params.get('after')];
  const query = useRefreshingQuery({
    query: ListAudit,
    variables: { keyId, search, first: PAGE_SIZE, after },
  });
  const page = query.outdated ? undefined : query.data?.auditTrail;
  return (
    <Page title="Audit trail">
      <Panel
        title={keyId ? 'Changes made with one key' : 'Newest first'}
        actions={
          <>
            <SearchBox label="Search the audit trail" />
            {keyId && <ButtonLink href="/keys/audit">Show all</ButtonLink>}
          </>
        }
      >
        {!page ? (
          <LoadingOrError query={query} />
        ) : page.items.length === 0 ? (
          <Empty title={search ? 'No change matches' : 'No change is recorded'}>
            Reading is not recorded.
          </Empty>
        ) : (
          <>
            <Table label="Audit trail" columns={COLUMNS} rows={page.items} rowKey={({ id }) => id} />
            <Pager after={after} page={page} counted={search ? 'found' : 'recorded'} busy={query.outdated} />
          </>
        )}
      </Panel>
    </Page>
  );
}
