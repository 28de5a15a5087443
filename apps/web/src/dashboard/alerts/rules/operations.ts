import { graphql, type ResultOf } from '../../api/graphql.js';
import { ComponentIdentity } from '../../history/component-identity.js';
import { AlertFilter } from '../alert-filter.js';
import { ScopeArea } from '../operator-scope.js';

const SavedRule = graphql(
  `
    fragment SavedRule on AlertRule {
      id
      name
      description
      runbookUrl
      labels {
        key
        value
      }
      enabled
      inConfigFile
      severity
      signal
      level
      metric
      comparison
      threshold
      within
      duration
      clusterSelector
      editable
      scope {
        ...ScopeAreaFields
      }
      filter {
        ...AlertFilterFields
      }
    }
  `,
  [AlertFilter, ScopeArea],
);

export const ListRules = graphql(
  `
    query ListRules {
      alertRules {
        ...SavedRule
      }
    }
  `,
  [SavedRule],
);

/** The form's own copy of ListRules. Under the same name, urql would reuse the previous page's result or request. */
export const ReadRules = graphql(
  `
    query ReadRules {
      alertRules {
        ...SavedRule
      }
    }
  `,
  [SavedRule],
);

export const CreateRule = graphql(`
  mutation CreateRule($input: AlertRuleInput!) {
    saved: alertRuleCreate(input: $input) {
      userErrors {
        field
        message
      }
    }
  }
`);

export const UpdateRule = graphql(`
  mutation UpdateRule($id: ID!, $input: AlertRuleInput!) {
    saved: alertRuleUpdate(id: $id, input: $input) {
      userErrors {
        field
        message
      }
    }
  }
`);

export const DeleteRule = graphql(`
  mutation DeleteRule($id: ID!) {
    alertRuleDelete(id: $id) {
      deletedId
    }
  }
`);

export const PreviewRule = graphql(
  `
    query PreviewRule($input: AlertRuleInput!) {
      alertRulePreview(input: $input, range: { last: "7d" }) {
        firings
        complete
        start
        end
        alerts {
          since
          firedAt
          resolvedAt
          worstValue
          component {
            ...ComponentIdentity
            cluster {
              id
              name
            }
          }
        }
      }
    }
  `,
  [ComponentIdentity],
);

export type Rule = ResultOf<typeof SavedRule>;
export type Preview = ResultOf<typeof PreviewRule>['alertRulePreview'];
