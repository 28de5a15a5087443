import { useEffect, useId, useRef, type ReactNode } from 'react';
import { useMutation } from 'urql';
import { refreshQueries } from '../api/refresh.js';
import { Button } from '../ui/button.js';
import { ErrorNotice } from '../ui/states.js';
import { FaultsNotice } from './faults-notice.js';
import { DeleteCluster, type SavedCluster } from './operations.js';
import './delete-dialog.css';

export function DeleteDialog({
  cluster,
  onClose,
}: {
  cluster: SavedCluster;
  onClose: () => void;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [{ data, error, fetching }, deleteCluster] = useMutation(DeleteCluster);
  useEffect(() => dialog.current?.showModal(), []);

  async function confirm(): Promise<void> {
    const result = await deleteCluster({ id: cluster.id });
    if (result.data?.clusterDelete.userErrors.length === 0) dialog.current?.close();
    refreshQueries();
  }

  return (
    <dialog ref={dialog} className="delete-dialog" aria-labelledby={titleId} onClose={onClose}>
      <div className="stack">
        <h2 id={titleId}>Delete {cluster.name}?</h2>
        <p>
          Its credentials and <strong>all of its history</strong> are erased, which cannot be undone. To stop
          collecting and keep the history, pause it instead.
        </p>
        <p className="muted">
          Nothing changes in the cluster itself, so an account made for kubetide stays there.
        </p>
        {error && <ErrorNotice error={error} />}
        <FaultsNotice faults={data?.clusterDelete.userErrors ?? []} />
        <div className="row">
          {/* First, so that it gets the focus and a stray Enter deletes nothing. */}
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <Button variant="danger" disabled={fetching} onClick={() => void confirm()}>
            Delete with its history
          </Button>
        </div>
      </div>
    </dialog>
  );
}
