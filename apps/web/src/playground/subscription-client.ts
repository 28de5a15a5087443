import { createClient, type Client } from 'graphql-ws';
import { GRAPHQL_PATH, type Session } from '../auth/session.js';

/** Connects with the first subscription, and disconnects after the last. */
export function subscriptionClient(session: Session): Client {
  return createClient({
    url: location.origin.replace(/^http/, 'ws') + GRAPHQL_PATH,
    connectionParams: () => {
      const state = session.state();
      return state.status === 'signed-in' ? { authorization: `Bearer ${state.key}` } : {};
    },
  });
}
