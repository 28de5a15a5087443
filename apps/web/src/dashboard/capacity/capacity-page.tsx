import type { ReactNode } from 'react';

export function CapacityPage(): ReactNode {
  return null;
}
