import { graphql, type ResultOf } from '../../api/graphql.js';
import { AlertFilter } from '../alert-filter.js';
import { ScopeArea } from '../operator-scope.js';

const SavedReceiver = graphql(
  `
    fragment SavedReceiver on Receiver {
      id
      name
      kind
      origin
      hasToken
      certificateAuthority
      enabled
      inConfigFile
      ownerName
      minimumSeverity
      clusterSelector
      scope {
        ...ScopeAreaFields
      }
      filter {
        ...AlertFilterFields
      }
      status {
        lastSuccessAt
        failure
        failingSince
        retryAt
        waiting
        dropped
      }
    }
  `,
  [AlertFilter, ScopeArea],
);

export const ListReceivers = graphql(
  `
    query ListReceivers {
      receivers {
        ...SavedReceiver
      }
    }
  `,
  [SavedReceiver],
);

/**
 * The form's own copy of ListReceivers. Under the same name, urql would reuse the previous page's result or request.
 */
export const ReadReceivers = graphql(
  `
    query ReadReceivers {
      receivers {
        ...SavedReceiver
      }
    }
  `,
  [SavedReceiver],
);

export const CreateReceiver = graphql(`
  mutation CreateReceiver($input: ReceiverCreateInput!) {
    saved: receiverCreate(input: $input) {
      userErrors {
        field
        message
      }
    }
  }
`);

export const UpdateReceiver = graphql(`
  mutation UpdateReceiver($id: ID!, $input: ReceiverUpdateInput!) {
    saved: receiverUpdate(id: $id, input: $input) {
      userErrors {
        field
        message
      }
    }
  }
`);

export const DeleteReceiver = graphql(`
  mutation DeleteReceiver($id: ID!) {
    receiverDelete(id: $id) {
      deletedId
    }
  }
`);

export const TestReceiver = graphql(`
  mutation TestReceiver($id: ID, $input: ReceiverUpdateInput) {
    test: receiverTest(id: $id, input: $input) {
      delivered
      failure
      userErrors {
        field
        message
      }
    }
  }
`);

export type Receiver = ResultOf<typeof SavedReceiver>;
export type TestResult = ResultOf<typeof TestReceiver>['test'];
