import type { ReactNode } from 'react';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';

/** Takes the place of the buttons that change an object. */
export const ReadOnlyBadge = (): ReactNode => (
  <StatusBadge tone="neutral" title="The configuration file defines this. Change it there.">
    In the configuration file
  </StatusBadge>
);

/** Takes the place of the form that edits an object. */
export const ReadOnlyPage = (): ReactNode => (
  <Empty title="The configuration file defines this">
    Change it there, and it applies within 15 seconds.
  </Empty>
);
