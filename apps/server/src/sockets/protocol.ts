import { ApolloServerErrorCode } from '@apollo/server/errors';
import {
  getOperationAST,
  GraphQLError,
  validate,
  type DocumentNode,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import { CloseCode, makeServer, type Server } from 'graphql-ws';
import { ApiError, parseQuery, refusalOfOperation, type createErrorFormatter } from '#api';
import { socketAuthorization, type Authenticator } from '#auth';
import type { Peer } from './peer.js';

const MAX_OPERATIONS = 100;
const MAX_OPERATIONS_OF_KEY = 1000;

type ErrorFormatter = ReturnType<typeof createErrorFormatter>;

/** The codes are those that Apollo gives the same mistakes over HTTP. */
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

function excessOf({ admission }: Peer, peers: ReadonlySet<Peer>): string | null {
  if ((admission?.operations() ?? 0) > MAX_OPERATIONS)
    return `A socket may run ${MAX_OPERATIONS} operations at a time.`;
  let ofKey = 0;
  for (const { admission: other } of peers)
    if (other && other.keyId === admission?.keyId) ofKey += other.operations();
  return ofKey > MAX_OPERATIONS_OF_KEY
    ? `A key may run ${MAX_OPERATIONS_OF_KEY} operations at a time over one server's sockets.`
    : null;
}

/** The graphql-ws protocol, with the key and the errors of the HTTP API. */
export function createProtocol(
  schema: GraphQLSchema,
  authenticator: Authenticator,
  peers: ReadonlySet<Peer>,
  formatter: ErrorFormatter,
): Server<Peer> {
  function format(error: GraphQLError): GraphQLFormattedError {
    // What a subscription's source throws arrives wrapped, and tied to no part of the query.
    const cause = error.nodes ? error : (error.originalError ?? error);
    return formatter(withCode(error, ApolloServerErrorCode.BAD_USER_INPUT).toJSON(), cause);
  }

  return makeServer<Record<string, unknown> | undefined, Peer>({
    // Peer has a limit of its own, which also covers a client that never answers the close.
    connectionInitWaitTimeout: 0,
    async onConnect({ extra: peer, connectionParams, subscriptions }) {
      const authorization = socketAuthorization(peer.upgrade, connectionParams);
      const caller = await authenticator.identify(authorization);
      if (typeof caller === 'string') peer.close(CloseCode.Forbidden, caller);
      else
        peer.admit({
          authorization,
          keyId: caller.keyId,
          operations: () => Object.keys(subscriptions).length,
        });
      return typeof caller !== 'string';
    },
    async onSubscribe({ extra: peer }, _id, { query, operationName, variables }) {
      const excess = excessOf(peer, peers);
      if (excess) return [new ApiError('LIMIT_EXCEEDED', excess)];
      const caller = await authenticator.identify(peer.admission?.authorization);
      if (typeof caller === 'string') {
        peer.close(CloseCode.Forbidden, caller);
        return [new ApiError('FORBIDDEN', caller)];
      }

      const document = readDocument(schema, query);
      if (Array.isArray(document)) return document;
      const operation = getOperationAST(document, operationName);
      const refusal = operation && refusalOfOperation({ schema, document, operation, variables });
      if (refusal) return [refusal];
      return {
        schema,
        document,
        operationName,
        variableValues: variables,
        contextValue: { caller, departure: peer.departure },
      };
    },
    onNext: (_context, _id, _payload, _args, { data, errors }) => ({ data, errors: errors?.map(format) }),
    onError: (_context, _id, _payload, errors) => errors.map(format),
  });
}
