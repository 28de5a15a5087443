import { Client, fetchExchange, subscriptionExchange } from 'urql';
import { GRAPHQL_PATH, type Session } from '../../auth/session.js';
import { subscriptionClient } from '../../auth/subscription-client.js';
import { failedRootExchange } from './root-fields.js';

/** It has no cache, since every answer is out of date after the next round. */
export function createApiClient(session: Session): Client {
  // Subscribers reconnect for themselves: after a silent retry, a log would get its last lines twice.
  const sockets = subscriptionClient(session, { retryAttempts: 0 });
  return new Client({
    url: GRAPHQL_PATH,
    fetch: session.fetch,
    // Apollo's CSRF check refuses queries sent by GET.
    preferGetMethod: false,
    exchanges: [
      failedRootExchange,
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: (request) => ({
          subscribe: (sink) => ({
            unsubscribe: sockets.subscribe({ ...request, query: request.query ?? '' }, sink),
          }),
        }),
      }),
    ],
  });
}
