import type { ReactNode } from 'react';

export function RunbookLink({ url }: { url: string }): ReactNode {
  return (
    <a href={url} target="_blank" rel="noreferrer">
      Runbook
    </a>
  );
}
