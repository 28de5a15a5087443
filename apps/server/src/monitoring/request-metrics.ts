import type { ApolloServerPlugin } from '@apollo/server';
import type { RequestHandler } from 'express';
import type { GraphQLFormattedError } from 'graphql';
import { Counter, Histogram, Registry } from 'prom-client';
import { PREFIX } from './metric-snapshot.js';

/** Only these routes become label values, so that callers cannot create new series. */
const ROUTE = /^\/(graphql|export|prometheus|api|metrics|healthz|readyz)(?:\/|$)/;
const OUTCOMES = ['ok', 'refused', 'failed'] as const;
const SERVER_ERROR_CODES = new Set<unknown>([
  'INTERNAL_SERVER_ERROR',
  'DATABASE_UNAVAILABLE',
  'DATA_DAMAGED',
]);
const BUCKETS = [0.01, 0.05, 0.25, 1, 2.5, 10, 30];

function outcomeOf(errors: readonly GraphQLFormattedError[] = []): (typeof OUTCOMES)[number] {
  if (errors.length === 0) return 'ok';
  return errors.some(({ extensions }) => SERVER_ERROR_CODES.has(extensions?.code)) ? 'failed' : 'refused';
}

/** Counts and times this replica's HTTP requests. */
export class RequestMetrics {
  readonly registry = new Registry();

  private readonly replies = new Counter({
    name: `${PREFIX}http_requests_total`,
    help: 'HTTP requests, by status. The status is "none" if the connection ended before the reply did.',
    labelNames: ['route', 'status'],
    registers: [this.registry],
  });

  private readonly durations = new Histogram({
    name: `${PREFIX}http_request_duration_seconds`,
    help: 'The time from the headers of an HTTP request to the end of its reply.',
    labelNames: ['route'],
    buckets: BUCKETS,
    registers: [this.registry],
  });

  private readonly operations = new Counter({
    name: `${PREFIX}graphql_requests_total`,
    help: 'GraphQL requests over HTTP: ok, refused in whole or part, or failed because of kubetide or its database.',
    labelNames: ['outcome'],
    registers: [this.registry],
  });

  constructor() {
    // Each series starts at 0, so that the first failure shows as an increase.
    for (const outcome of OUTCOMES) this.operations.inc({ outcome }, 0);
  }

  readonly middleware: RequestHandler = (request, response, next) => {
    const route = ROUTE.exec(request.path.toLowerCase())?.[1] ?? 'other';
    const endTimer = this.durations.startTimer({ route });
    response.once('close', () => {
      endTimer();
      this.replies.inc({ route, status: response.writableEnded ? response.statusCode : 'none' });
    });
    next();
  };

  readonly plugin: ApolloServerPlugin = {
    requestDidStart: () =>
      Promise.resolve({
        willSendResponse: ({ response: { body } }) => {
          if (body.kind === 'single') this.operations.inc({ outcome: outcomeOf(body.singleResult.errors) });
          return Promise.resolve();
        },
      }),
  };
}
