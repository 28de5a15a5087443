import type { ReactNode } from 'react';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';

interface PodPageProps {
  clusterId: string;
  namespace: string;
  name: string;
}

export function PodPage({ namespace, name }: PodPageProps): ReactNode {
  return (
    <Page title={name}>
      <Facts facts={{ Namespace: namespace }} />
    </Page>
  );
}
