import { useState, type ReactNode } from 'react';
import { Provider } from 'urql';
import { Router } from 'wouter';
import type { Session } from '../../auth/session.js';
import { BASE_PATH } from '../../base-path.js';
import { createApiClient } from '../api/client.js';
import { WithPermissions } from '../api/permissions.js';
import { AuthenticatedFetch } from '../export/download-button.js';
import { Layout } from './layout.js';
import { Routes } from './routes.js';

export function App({ session }: { session: Session }): ReactNode {
  const [client] = useState(() => createApiClient(session));
  return (
    <Provider value={client}>
      <AuthenticatedFetch value={session.fetch}>
        <WithPermissions session={session}>
          <Router base={BASE_PATH}>
            <Layout session={session}>
              <Routes />
            </Layout>
          </Router>
        </WithPermissions>
      </AuthenticatedFetch>
    </Provider>
  );
}
