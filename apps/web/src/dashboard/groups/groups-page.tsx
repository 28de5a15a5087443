import type { ReactNode } from 'react';

export function GroupsPage(): ReactNode {
  return null;
}
