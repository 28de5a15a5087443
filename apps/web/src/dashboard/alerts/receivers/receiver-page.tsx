import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../../api/use-refreshing-query.js';
import { ReadOnlyPage } from '../../config-file/read-only.js';
import { LoadingOrError } from '../../ui/loading-or-error.js';
import { Page } from '../../ui/page.js';
import { Empty } from '../../ui/states.js';
import { ReadReceivers } from './operations.js';
import { ReceiverForm } from './receiver-form.js';

/** Adds a receiver, or edits the one with this id. */
export function ReceiverPage({ id }: { id?: string }): ReactNode {
  // Never refreshed, because a save sends only the changes from the receiver that the form first showed.
  const query = useRefreshingQuery({ query: ReadReceivers, variables: {}, frozen: true, pause: !id });
  const saved = query.data?.receivers.find((receiver) => receiver.id === id);
  const absent = query.data ? (
    <Empty title="There is no such receiver">It may have been deleted.</Empty>
  ) : (
    <LoadingOrError query={query} />
  );
  return (
    <Page
      title={id ? `Edit ${saved?.name ?? 'a receiver'}` : 'Add a receiver'}
      crumbs={[{ label: 'Receivers', href: '/alerts/receivers' }]}
    >
      {id && !saved ? (
        absent
      ) : saved?.inConfigFile ? (
        <ReadOnlyPage />
      ) : (
        <ReceiverForm key={id} saved={saved} />
      )}
    </Page>
  );
}
