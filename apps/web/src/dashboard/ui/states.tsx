import type { ReactNode } from 'react';
import type { CombinedError } from 'urql';
import { Button } from './button.js';
import './states.css';
import type { Tone } from './status-badge.js';

export function Loading(): ReactNode {
  return (
    <p className="state loading muted" role="status">
      Loading…
    </p>
  );
}

/** The children say what to do next. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="state">
      <strong>{title}</strong>
      <div className="muted">{children}</div>
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function errorText(error: CombinedError): string {
  return error.graphQLErrors[0]?.message ?? 'The kubetide server did not answer. Check that it is running.';
}

export function ErrorNotice({ error, retry }: { error: CombinedError; retry?: () => void }): ReactNode {
  return (
    <Notice tone="bad">
      <div className="row">
        {errorText(error)}
        {retry && <Button onClick={retry}>Try again</Button>}
      </div>
    </Notice>
  );
}
