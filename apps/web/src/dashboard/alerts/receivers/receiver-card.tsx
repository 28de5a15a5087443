import type { ReactNode } from 'react';
import { useMutation } from 'urql';
import { pageWording } from '../../api/page-wording.js';
import { refreshQueries } from '../../api/refresh.js';
import { ReadOnlyBadge } from '../../config-file/read-only.js';
import { formatDateTime, formatTime } from '../../format/time.js';
import { formatCount } from '../../format/units.js';
import { DeleteButton } from '../../forms/delete-button.js';
import { UserErrorsNotice } from '../../forms/user-errors-notice.js';
import { Ago } from '../../ui/ago.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Facts } from '../../ui/facts.js';
import { Panel } from '../../ui/panel.js';
import { ErrorNotice, Notice } from '../../ui/states.js';
import { StatusBadge } from '../../ui/status-badge.js';
import { describeFilter } from '../alert-filter.js';
import { DeleteReceiver, TestReceiver, UpdateReceiver, type Receiver } from './operations.js';
import { TestNotice } from './test-notice.js';
import { minimumSeverityNames, RECEIVER_KINDS } from './wording.js';
import { OperatorScope } from '../operator-scope.js';

function badgeOf({ enabled, status }: Receiver): ReactNode {
  if (!enabled) return <StatusBadge tone="neutral">Off</StatusBadge>;
  if (status.failure) return <StatusBadge tone="bad">Failing</StatusBadge>;
  if (status.lastSuccessAt) return <StatusBadge tone="good">Delivering</StatusBadge>;
  return <StatusBadge tone="neutral">No alert sent yet</StatusBadge>;
}

export function ReceiverCard({ receiver }: { receiver: Receiver }): ReactNode {
  const { id, name, enabled, status } = receiver;
  const [tested, test] = useMutation(TestReceiver);
  const [updated, update] = useMutation(UpdateReceiver);
  const [, remove] = useMutation(DeleteReceiver);
  const error = tested.error ?? updated.error;
  const result = tested.fetching ? undefined : tested.data?.test;

  return (
    <div className="receiver-card">
      <Panel
        title={
          <span className="row">
            {name} {badgeOf(receiver)}
          </span>
        }
        actions={
          <>
            <Button onClick={() => void (tested.fetching || test({ id }))}>
              {tested.fetching ? 'Sending…' : 'Send test'}
            </Button>
            {receiver.inConfigFile ? (
              <ReadOnlyBadge />
            ) : (
              <>
                <ButtonLink href={`/alerts/receivers/${id}/edit`}>Edit</ButtonLink>
                <Button
                  onClick={() => void update({ id, input: { enabled: !enabled } }).then(refreshQueries)}
                >
                  {enabled ? 'Turn off' : 'Turn on'}
                </Button>
                <DeleteButton name={name} remove={() => remove({ id })}>
                  <p>Its URL is erased, and so is whatever is waiting to be sent to it.</p>
                </DeleteButton>
              </>
            )}
          </>
        }
      >
        <Facts
          facts={{
            Kind: RECEIVER_KINDS[receiver.kind].name,
            At: receiver.origin,
            Owner: receiver.ownerName,
            Alerts: minimumSeverityNames[receiver.minimumSeverity],
            Clusters: receiver.clusterSelector ?? (receiver.scope ? null : 'All'),
            About: describeFilter(receiver.filter).join(', ') || 'Anything',
            'Last delivery': status.lastSuccessAt && <Ago time={status.lastSuccessAt} />,
            Waiting: formatCount(status.waiting),
            Dropped: status.dropped > 0 ? formatCount(status.dropped) : null,
          }}
        />
        {receiver.scope && <OperatorScope scope={receiver.scope} />}
        {status.failure && (
          <Notice tone="bad">
            <p>{pageWording(status.failure)}</p>
            <p className="muted">
              Failing since {formatDateTime(status.failingSince)}.
              {status.retryAt && ` The next attempt is not before ${formatTime(status.retryAt)}.`}
            </p>
          </Notice>
        )}
        {error && <ErrorNotice error={error} />}
        {result && <TestNotice result={result} />}
        <UserErrorsNotice userErrors={result?.userErrors ?? []} />
      </Panel>
    </div>
  );
}
