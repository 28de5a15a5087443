import { useState, type ReactNode } from 'react';
import type { CombinedError } from 'urql';
import { refreshQueries } from '../../api/refresh.js';
import { Button } from '../../ui/button.js';
import { ErrorNotice } from '../../ui/states.js';
import { Dialog } from './dialog.js';

interface DeleteButtonProps {
  name: string;
  consequence: string;
  remove: () => PromiseLike<{ error?: CombinedError }>;
}

/** It asks first. */
export function DeleteButton({ name, consequence, remove }: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState<{ error?: CombinedError } | null>(null);

  async function confirm(close: () => void): Promise<void> {
    const { error } = await remove();
    setAsking({ error });
    if (error) return;
    close();
    refreshQueries();
  }

  return (
    <>
      <Button onClick={() => setAsking({})}>Delete</Button>
      {asking && (
        <Dialog title={`Delete ${name}?`} onClose={() => setAsking(null)}>
          {(close) => (
            <>
              <p>{consequence}</p>
              {asking.error && <ErrorNotice error={asking.error} />}
              <div className="row">
                {/* First, so that it gets the focus and a stray Enter deletes nothing. */}
                <Button onClick={close}>Cancel</Button>
                <Button variant="danger" onClick={() => void confirm(close)}>
                  Delete
                </Button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
