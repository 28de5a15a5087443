import { useState, type ReactNode } from 'react';
import type { CombinedError } from 'urql';
import { refreshQueries } from '../../api/refresh.js';
import { Button } from '../../ui/button.js';
import { ErrorNotice } from '../../ui/states.js';
import { Dialog } from './dialog.js';

interface DeleteButtonProps {
  verb?: string;
  name: string;
  consequence: string;
  remove: () => PromiseLike<{ error?: CombinedError }>;
}

/** It asks first. */
export function DeleteButton({ verb = 'Delete', name, consequence, remove }: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState<{ error?: CombinedError } | null>(null);

  async function confirm(close: () => void): Promise<void> {
    const { error } = await remove();
    if (error) {
      setAsking({ error });
      return;
    }
    close();
    refreshQueries();
  }

  return (
    <>
      <Button onClick={() => setAsking({})}>{verb}</Button>
      {asking && (
        <Dialog title={`${verb} ${name}?`} onClose={() => setAsking(null)}>
          {(close) => (
            <>
              <p>{consequence}</p>
              {asking.error && <ErrorNotice error={asking.error} />}
              <div className="row">
                {/* First, so that it gets the focus and a stray Enter deletes nothing. */}
                <Button onClick={close}>Cancel</Button>
                <Button variant="danger" onClick={() => void confirm(close)}>
                  {verb}
                </Button>
              </div>
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
