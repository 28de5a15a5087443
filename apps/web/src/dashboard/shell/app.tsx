import { useState, type ReactNode } from 'react';
import { Provider } from 'urql';
import type { Session } from '../../auth/session.js';
import { createApiClient } from '../api/client.js';
import { WithPermissions } from '../api/permissions.js';
import { SignedFetch } from '../export/download-button.js';
import { Layout } from './layout.js';
import { Routes } from './routes.js';

export function App({ session }: { session: Session }): ReactNode {
  const [client] = useState(() => createApiClient(session));
  return (
    <Provider value={client}>
      <SignedFetch value={session.fetch}>
        <WithPermissions>
          <Layout signOut={() => session.signOut()}>
            <Routes />
          </Layout>
        </WithPermissions>
      </SignedFetch>
    </Provider>
  );
}
