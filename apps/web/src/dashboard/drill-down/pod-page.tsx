import type { ReactNode } from 'react';
import { PodLive } from '../pod-live/pod-live.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';

interface PodPageProps {
  clusterId: string;
  namespace: string;
  name: string;
}

export function PodPage({ clusterId, namespace, name }: PodPageProps): ReactNode {
  return (
    <Page title={name}>
      <Facts facts={{ Namespace: namespace }} />
      <PodLive clusterId={clusterId} namespace={namespace} name={name} />
    </Page>
  );
}
