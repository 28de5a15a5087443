import { graphql, type ResultOf } from '../../api/graphql.js';
import { AlertFilter } from '../alert-filter.js';
import { ScopeArea } from '../operator-scope.js';

export const ListSilences = graphql(
  `
    query ListSilences {
      silences {
        id
        ruleId
        clusterId
        comment
        alertCount
        ruleName
        editable
        scope {
          ...ScopeAreaFields
        }
        createdAt
        endsAt
        filter {
          ...AlertFilterFields
        }
      }
    }
  `,
  [AlertFilter, ScopeArea],
);

export const CountAlerts = graphql(`
  query CountAlerts($ruleId: ID, $clusterId: ID, $filter: AlertFilterInput) {
    silenceAlertCount(ruleId: $ruleId, clusterId: $clusterId, filter: $filter)
  }
`);

export const CreateSilence = graphql(`
  mutation CreateSilence($input: SilenceInput!) {
    silenceCreate(input: $input) {
      userErrors {
        field
        message
      }
    }
  }
`);

export const EndSilence = graphql(`
  mutation EndSilence($id: ID!) {
    silenceDelete(id: $id) {
      deletedId
    }
  }
`);

export type Silence = ResultOf<typeof ListSilences>['silences'][number];
