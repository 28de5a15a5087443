import { ApolloServerErrorCode } from '@apollo/server/errors';
import { sumBy } from 'es-toolkit';
import {
  createSourceEventStream,
  getOperationAST,
  GraphQLError,
  validate,
  type DocumentNode,
  type ExecutionArgs,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import { CloseCode, makeServer, type Server } from 'graphql-ws';
import { socketAuthorization, type Authenticator } from '#features/auth';
import {
  ApiError,
  eventStream,
  limitKeyOf,
  parseQuery,
  operationLimitError,
  type Caller,
  type createErrorFormatter,
  type RequestBudget,
} from '#platform/api';
import { executeAndSend, type SocketContext } from './execute-and-send.js';
import type { Peer, Session } from './peer.js';

const MAX_OPERATIONS_PER_SOCKET = 100;
const MAX_OPERATIONS_PER_KEY = 1000;
/** An operation keeps its message, parsed, for as long as it waits or runs. */
const MAX_MESSAGE_MIB_PER_KEY = 8;

type ErrorFormatter = ReturnType<typeof createErrorFormatter>;

/** Sets an error's code, if it has none. The codes are those that Apollo gives the same errors over HTTP. */
function withCode(error: GraphQLError, code: ApolloServerErrorCode): GraphQLError {
  error.extensions.code ??= code;
  return error;
}

function readDocument(schema: GraphQLSchema, query: string): DocumentNode | GraphQLError[] {
  try {
    const document = parseQuery(query);
    const errors = validate(schema, document);
    if (errors.length === 0) return document;
    return errors.map((error) => withCode(error, ApolloServerErrorCode.GRAPHQL_VALIDATION_FAILED));
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return [withCode(error, ApolloServerErrorCode.GRAPHQL_PARSE_FAILED)];
  }
}

function exceededLimitMessage(session: Session, peers: ReadonlySet<Peer>): string | null {
  if (session.operations() > MAX_OPERATIONS_PER_SOCKET)
    return `A socket may run ${MAX_OPERATIONS_PER_SOCKET} operations at a time.`;
  const key = limitKeyOf(session.caller);
  const peersOfKey = [...peers].filter((other) => other.session && limitKeyOf(other.session.caller) === key);
  const total = (of: (peer: Peer) => number): number => sumBy(peersOfKey, of);
  if (total((peer) => peer.session?.operations() ?? 0) > MAX_OPERATIONS_PER_KEY)
    return `A key may run ${MAX_OPERATIONS_PER_KEY} operations at a time over one replica's sockets.`;
  return total((peer) => peer.operationBytes()) > MAX_MESSAGE_MIB_PER_KEY * 2 ** 20
    ? `The operations that a key runs at a time over one replica's sockets may have ${MAX_MESSAGE_MIB_PER_KEY} MiB of text.`
    : null;
}

/** Creates the graphql-ws protocol handler, with the same authentication and errors as the HTTP API. */
export function createProtocol(
  schema: GraphQLSchema,
  authenticator: Authenticator,
  peers: ReadonlySet<Peer>,
  budget: RequestBudget,
  formatter: ErrorFormatter,
): Server<Peer> {
  function format(error: GraphQLError): GraphQLFormattedError {
    // An error from a subscription's event source arrives wrapped in a GraphQLError that has no nodes.
    const cause = error.nodes ? error : (error.originalError ?? error);
    return formatter(withCode(error, ApolloServerErrorCode.BAD_USER_INPUT).toJSON(), cause);
  }

  /**
   * `executeAndSend` sends each result itself. graphql-ws gets a stream without events, which it ends when the client
   * unsubscribes.
   */
  const sendEach = (args: ExecutionArgs, events: AsyncIterator<unknown> | Iterator<unknown>) =>
    // eslint-disable-next-line require-yield
    eventStream<never>(async function* (ended) {
      ended.addEventListener('abort', () => void events.return?.());
      for (let event = await events.next(); !event.done && !ended.aborted; event = await events.next())
        await executeAndSend(budget, { ...args, rootValue: event.value }, format, ended);
    });

  return makeServer<Record<string, unknown> | undefined, Peer>({
    // Peer has its own timeout, which also covers a client that never answers the close frame.
    connectionInitWaitTimeout: 0,
    async onConnect({ extra: peer, connectionParams, subscriptions }) {
      const authorization = socketAuthorization(peer.upgrade, connectionParams);
      const credential = authenticator.credentialOf(peer.upgrade.headers, authorization);
      const caller = await authenticator.identify(credential);
      if (typeof caller === 'string') peer.close(CloseCode.Forbidden, caller);
      else
        peer.startSession({
          credential,
          caller,
          operations: () => Object.keys(subscriptions).length,
          isRunning: (id) => id in subscriptions,
        });
      return typeof caller !== 'string';
    },
    async onSubscribe({ extra: peer }, id, { query, operationName, variables }) {
      peer.recordOperation(id);
      // graphql-ws accepts no operation before onConnect has succeeded.
      const session = peer.session as Session;
      const limitMessage = exceededLimitMessage(session, peers);
      if (limitMessage) return [new ApiError('LIMIT_EXCEEDED', limitMessage)];
      const identity = await authenticator.identify(session.credential);
      const reason = peer.closeUnlessSame(identity);
      if (reason !== null) return [new ApiError('FORBIDDEN', reason)];
      // Unlike the session's caller, this one carries the database's current snapshot.
      const caller = identity as Caller;

      // Parsing and validating can take a tenth of a second, so they wait for the key's turn.
      await new Promise<void>((resolve) => budget.turns.enqueue(limitKeyOf(caller), peer, resolve));
      const document = readDocument(schema, query);
      if (Array.isArray(document)) return document;
      const operation = getOperationAST(document, operationName);
      const refusal = operation && operationLimitError({ schema, document, operation, variables });
      if (refusal) return [refusal];
      return {
        schema,
        document,
        operationName,
        variableValues: variables,
        contextValue: { caller, peer, id } satisfies SocketContext,
      };
    },
    execute: (args) => sendEach(args, [args.rootValue].values()),
    async subscribe(args) {
      const source = await createSourceEventStream(args);
      return Symbol.asyncIterator in source ? sendEach(args, source[Symbol.asyncIterator]()) : source;
    },
    // Only a subscription that could not start has its result sent by graphql-ws.
    onNext: (_context, _id, _payload, _args, { data, errors }) => ({ data, errors: errors?.map(format) }),
    onError: (_context, _id, _payload, errors) => errors.map(format),
  });
}
