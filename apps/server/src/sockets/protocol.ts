import { ApolloServerErrorCode } from '@apollo/server/errors';
import {
  GraphQLError,
  parse,
  validate,
  type DocumentNode,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import { CloseCode, makeServer, type Server } from 'graphql-ws';
import { ApiError, type createErrorFormatter } from '#api';
import { socketAuthorization, type AdminKey } from '#auth';
import type { Peer } from './peer.js';

const MAX_OPERATIONS = 100;

type ErrorFormatter = ReturnType<typeof createErrorFormatter>;

/** The codes are those that Apollo gives the same mistakes over HTTP. */
function withCode(error: GraphQLError, code: ApolloServerErrorCode): GraphQLError {
  error.extensions.code ??= code;
  return error;
}

function readDocument(schema: GraphQLSchema, query: string): DocumentNode | GraphQLError[] {
  try {
    const document = parse(query);
    const errors = validate(schema, document);
    if (errors.length === 0) return document;
    return errors.map((error) => withCode(error, ApolloServerErrorCode.GRAPHQL_VALIDATION_FAILED));
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return [withCode(error, ApolloServerErrorCode.GRAPHQL_PARSE_FAILED)];
  }
}

/** The graphql-ws protocol, with the key and the errors of the HTTP API. */
export function createProtocol(
  schema: GraphQLSchema,
  key: AdminKey,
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
    onConnect({ extra: peer, connectionParams }) {
      const refusal = key.refusal(socketAuthorization(peer.upgrade, connectionParams));
      if (refusal === null) peer.admit();
      else peer.close(CloseCode.Forbidden, refusal);
      return refusal === null;
    },
    onSubscribe({ extra: peer, subscriptions }, _id, { query, operationName, variables }) {
      if (Object.keys(subscriptions).length > MAX_OPERATIONS) {
        return [new ApiError('LIMIT_EXCEEDED', `A socket may run ${MAX_OPERATIONS} operations at a time.`)];
      }
      const document = readDocument(schema, query);
      if (Array.isArray(document)) return document;
      return {
        schema,
        document,
        operationName,
        variableValues: variables,
        contextValue: { ...peer.context },
      };
    },
    onNext: (_context, _id, _payload, _args, { data, errors }) => ({ data, errors: errors?.map(format) }),
    onError: (_context, _id, _payload, errors) => errors.map(format),
  });
}
