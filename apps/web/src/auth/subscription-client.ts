import { CloseCode, createClient, type Client, type ClientOptions } from 'graphql-ws';
import { GRAPHQL_PATH, type Session } from './session.js';

/** A WebSocket client that connects with the first subscription, and disconnects after the last or on sign-out. */
export function subscriptionClient(
  session: Session,
  options: Pick<ClientOptions, 'retryAttempts'> = {},
): Client {
  const client = createClient({
    ...options,
    url: location.origin.replace(/^http/, 'ws') + GRAPHQL_PATH,
    connectionParams: () => {
      const state = session.state();
      return state.status === 'signed-in' && state.key ? { authorization: `Bearer ${state.key}` } : {};
    },
    on: {
      closed: (event) => {
        if ((event as { code?: CloseCode }).code === CloseCode.Forbidden) session.recheckPerson();
      },
    },
  });
  const stopListening = session.subscribe(() => {
    if (session.state().status === 'signed-in') return;
    stopListening();
    void client.dispose();
  });
  return client;
}
