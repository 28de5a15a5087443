import type { ReactNode } from 'react';

export function PricesPage(): ReactNode {
  return null;
}
