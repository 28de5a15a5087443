import type { ReactNode } from 'react';
import { Notice } from '../ui/states.js';
import { Message } from './message.js';
import type { Fault } from './operations.js';

export function FaultsNotice({ faults }: { faults: readonly Fault[] }): ReactNode {
  if (faults.length === 0) return null;
  return (
    <Notice tone="bad">
      {faults.map(({ message }) => (
        <p key={message}>
          <Message text={message} />
        </p>
      ))}
    </Notice>
  );
}
